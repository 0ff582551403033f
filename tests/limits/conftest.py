"""Each test here runs in a child process, under a cap on memory and time."""

import inspect
import multiprocessing
import sys
import traceback

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces the cap on memory")
    from support import caps

    test = pyfuncitem.obj
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}

    def run():
        caps.impose()
        try:
            test(**arguments)
        except BaseException:
            sender.send(traceback.format_exc()[-10_000:])
        else:
            sender.send("")

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=run)
    child.start()
    child.join()
    with receiver, sender:
        failure = receiver.recv() if receiver.poll() else f"It died, with code {child.exitcode}."
    if failure:
        pytest.fail(failure, pytrace=False)
    return True
