import signal
import weakref


def press_ctrl_c_in_a_finalizer(*_):
    """Python drops what is raised there."""
    weakref.finalize(set(), signal.raise_signal, signal.SIGINT)
