// The stream's messages. They are read here because only the C++ FlatBuffers has a verifier.
#include "bindings/bindings.hpp"
#include "wire_generated.h"

namespace wk::bindings {
namespace {

class Envelope {
 public:
  auto text(const py::bytes& bytes) { return builder.CreateString(std::string(bytes)); }
  auto data(const py::bytes& bytes) {
    return builder.CreateVector(view_of(bytes).data(), view_of(bytes).size());
  }
  template <class Body>
  py::bytes seal(flatbuffers::Offset<Body> body) {
    builder.FinishSizePrefixed(
        wire::CreateMessage(builder, wire::BodyTraits<Body>::enum_value, body.Union()));
    return to_python({builder.GetBufferPointer(), builder.GetSize()});
  }

  flatbuffers::FlatBufferBuilder builder;
};

py::str text(const flatbuffers::String* string) {
  PyObject* decoded = PyUnicode_DecodeUTF8(string->c_str(), string->size(), "strict");
  if (decoded) return py::reinterpret_steal<py::str>(decoded);
  PyErr_Clear();
  throw BadData("a message holds text that is not UTF-8");
}

py::bytes data(const flatbuffers::Vector<uint8_t>* bytes) {
  return to_python({bytes->data(), bytes->size()});
}

py::tuple decode(const py::bytes& framed) {
  const Bytes bytes = view_of(framed);
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!wire::VerifySizePrefixedMessageBuffer(verifier)) throw BadData("a message is malformed");
  const wire::Message& message = *wire::GetSizePrefixedMessage(bytes.data());
  if (const auto* body = message.body_as_Call())
    return py::make_tuple("Call", body->number(), body->visit(), body->command(),
                          data(body->arguments()), body->seen());
  if (const auto* body = message.body_as_Hello())
    return py::make_tuple("Hello", body->protocol(), text(body->game()), text(body->digest()),
                          text(body->name()), data(body->secret()), text(body->password()),
                          text(body->options()), body->ticket(), body->attempt(),
                          body->admin_secret() ? text(body->admin_secret()) : py::str());
  if (const auto* body = message.body_as_Declarations())
    return py::make_tuple("Declarations", text(body->json()));
  if (const auto* body = message.body_as_EnterMap())
    return py::make_tuple("EnterMap", body->visit(), body->tick(), body->controller(),
                          body->grace());
  if (const auto* body = message.body_as_Goodbye())
    return py::make_tuple("Goodbye", text(body->reason()), body->refused());
  if (const auto* body = message.body_as_Prepare())
    return py::make_tuple("Prepare", body->visit(), text(body->map()), text(body->copy()),
                          body->plan() ? data(body->plan()) : py::bytes());
  if (const auto* body = message.body_as_Ground())
    return py::make_tuple("Ground", body->visit(), data(body->operations()));
  if (const auto* body = message.body_as_Ready()) return py::make_tuple("Ready", body->visit());
  if (const auto* body = message.body_as_Progress())
    return py::make_tuple("Progress", body->fraction(), text(body->step()));
  if (const auto* body = message.body_as_Cancel())
    return py::make_tuple("Cancel", text(body->reason()));
  if (const auto* body = message.body_as_Ping()) return py::make_tuple("Ping", body->number());
  if (const auto* body = message.body_as_Query())
    return py::make_tuple("Query", body->number(), text(body->json()));
  if (const auto* body = message.body_as_Redirect())
    return py::make_tuple("Redirect", text(body->host()), body->port(), text(body->fingerprint()),
                          data(body->ticket()));
  throw BadData("a message is of an unknown kind");
}

}  // namespace

void bind_messages(py::module_& module) {
  using Text = const py::bytes&;  // UTF-8
  module.def("decode_message", &decode);
  module.def("encode_hello", [](uint32_t protocol, Text game, Text digest, Text name, Text secret,
                                Text password, Text options, uint64_t ticket, uint32_t attempt,
                                Text admin_secret) {
    Envelope out;
    return out.seal(wire::CreateHello(out.builder, protocol, out.text(game), out.text(digest),
                                      out.text(name), out.data(secret), out.text(password),
                                      out.text(options), ticket, attempt, out.text(admin_secret)));
  });
  module.def("encode_declarations", [](Text json) {
    Envelope out;
    return out.seal(wire::CreateDeclarations(out.builder, out.text(json)));
  });
  module.def("encode_prepare", [](uint16_t visit, Text map, Text copy, const py::bytes& plan) {
    Envelope out;
    return out.seal(
        wire::CreatePrepare(out.builder, visit, out.text(map), out.text(copy), out.data(plan)));
  });
  module.def("encode_ground", [](uint16_t visit, const py::bytes& operations) {
    Envelope out;
    return out.seal(wire::CreateGround(out.builder, visit, out.data(operations)));
  });
  module.def("encode_ready", [](uint16_t visit) {
    Envelope out;
    return out.seal(wire::CreateReady(out.builder, visit));
  });
  module.def("encode_progress", [](float fraction, Text step) {
    Envelope out;
    return out.seal(wire::CreateProgress(out.builder, fraction, out.text(step)));
  });
  module.def("encode_cancel", [](Text reason) {
    Envelope out;
    return out.seal(wire::CreateCancel(out.builder, out.text(reason)));
  });
  module.def("encode_enter_map",
             [](uint16_t visit, uint64_t tick, EntityId controller, double grace) {
               Envelope out;
               return out.seal(wire::CreateEnterMap(out.builder, visit, tick, controller, grace));
             });
  module.def("encode_call", [](uint32_t number, uint16_t visit, uint32_t command,
                               const py::bytes& arguments, uint32_t seen) {
    Envelope out;
    return out.seal(
        wire::CreateCall(out.builder, number, visit, command, out.data(arguments), seen));
  });
  module.def("encode_ping", [](uint32_t number) {
    Envelope out;
    return out.seal(wire::CreatePing(out.builder, number));
  });
  module.def("encode_query", [](uint32_t number, Text json) {
    Envelope out;
    return out.seal(wire::CreateQuery(out.builder, number, out.text(json)));
  });
  module.def("encode_redirect", [](Text host, uint16_t port, Text fingerprint, Text ticket) {
    Envelope out;
    return out.seal(wire::CreateRedirect(out.builder, out.text(host), port, out.text(fingerprint),
                                         out.data(ticket)));
  });
  module.def("encode_goodbye", [](Text reason, bool refused) {
    Envelope out;
    return out.seal(wire::CreateGoodbye(out.builder, out.text(reason), refused));
  });
}

}  // namespace wk::bindings
