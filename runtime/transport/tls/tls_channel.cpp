#include "runtime/transport/tls/tls_channel.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>
#include <cstring>

#include "runtime/core/require.hpp"

namespace skald {
namespace {

constexpr std::size_t tlsRecordBytes = 16'384;

std::string takeTlsError() {
  const unsigned long code = ERR_peek_error();
  const char* reason = ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  ERR_clear_error();
  return reason != nullptr ? reason : "an unknown error";
}

Problem unusable(const std::filesystem::path& file, std::string_view expectation, const char* code = "invalid_tls") {
  return {code, fmt::format("{} must be {}: {}", file.string(), expectation, takeTlsError())};
}

}  // namespace

TlsContext::TlsContext() : handle_{SSL_CTX_new(TLS_method()), SSL_CTX_free} {
  require(handle_ != nullptr, "OpenSSL starts");
  SSL_CTX_set_min_proto_version(handle_.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(handle_.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(handle_.get(), SSL_MODE_RELEASE_BUFFERS);
}

Result<TlsContext> TlsContext::forServer(const std::filesystem::path& certificate, const std::filesystem::path& key) {
  const TlsContext context;
  SSL_CTX* handle = context.handle_.get();
  // Or OpenSSL would ask for it on the terminal.
  SSL_CTX_set_default_passwd_cb(handle, [](char*, int, int, void*) { return -1; });
  // In this order, a key that does not match is told apart from one that cannot be read.
  if (SSL_CTX_use_PrivateKey_file(handle, key.c_str(), SSL_FILETYPE_PEM) != 1) {
    return unusable(key, "a private key in PEM format, with no passphrase");
  }
  if (SSL_CTX_use_certificate_chain_file(handle, certificate.c_str()) != 1) {
    return unusable(certificate, "a certificate in PEM format");
  }
  if (SSL_CTX_check_private_key(handle) != 1) {
    ERR_clear_error();
    return Problem{"invalid_tls",
                   fmt::format("{} is not the key of the first certificate in {}", key.string(), certificate.string())};
  }
  return context;
}

Result<TlsContext> TlsContext::forClient(const std::filesystem::path& caFile) {
  const TlsContext context;
  SSL_CTX* handle = context.handle_.get();
  SSL_CTX_set_verify(handle, SSL_VERIFY_PEER, nullptr);
  if (caFile.empty()) {
    SSL_CTX_set_default_verify_paths(handle);
  } else if (SSL_CTX_load_verify_file(handle, caFile.c_str()) != 1) {
    return unusable(caFile, "certificates in PEM format", "invalid_ca_file");
  }
  return context;
}

TlsChannel::TlsChannel(const TlsContext& context) : handle_{SSL_new(context.handle_.get()), SSL_free} {
  require(handle_ != nullptr, "there is memory for a TLS connection");
  SSL_set_bio(handle_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_accept_state(handle_.get());
}

TlsChannel::TlsChannel(const TlsContext& context, const std::string& host) : TlsChannel{context} {
  SSL* handle = handle_.get();
  SSL_set_connect_state(handle);
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(handle), host.c_str()) == 1) return;
  require(SSL_set1_host(handle, host.c_str()) == 1, "the host to verify is set");
  SSL_set_tlsext_host_name(handle, host.c_str());
}

TlsChannel::State TlsChannel::receive(std::string_view wire, std::string& plain) {
  if (!failure_.empty()) return State::Failed;
  SSL* handle = handle_.get();
  ERR_clear_error();
  if (!wire.empty()) BIO_write(SSL_get_rbio(handle), wire.data(), static_cast<int>(wire.size()));
  std::array<char, tlsRecordBytes> record;
  int size = 0;
  while ((size = SSL_read(handle, record.data(), tlsRecordBytes)) > 0) {
    plain.append(record.data(), static_cast<std::size_t>(size));
  }
  const int error = SSL_get_error(handle, size);
  if (error == SSL_ERROR_WANT_READ) return State::Open;
  if (error == SSL_ERROR_ZERO_RETURN) return State::Closed;
  failure_ = takeTlsError();
  if (const long verdict = SSL_get_verify_result(handle); verdict != X509_V_OK) {
    failure_ = fmt::format("its certificate is not trusted ({})", X509_verify_cert_error_string(verdict));
  }
  return State::Failed;
}

void TlsChannel::send(std::string_view plain, std::string& wire) {
  // A record at a time, so that a large answer leaves no large buffer behind.
  while (!plain.empty() && isEstablished()) {
    const int taken = SSL_write(handle_.get(), plain.data(), static_cast<int>(std::min(plain.size(), tlsRecordBytes)));
    if (taken <= 0) {
      failure_ = takeTlsError();
      break;
    }
    plain.remove_prefix(static_cast<std::size_t>(taken));
    drainInto(wire);
  }
  drainInto(wire);
}

void TlsChannel::close(std::string& wire) {
  if (isEstablished()) SSL_shutdown(handle_.get());
  drainInto(wire);
}

bool TlsChannel::isEstablished() const { return failure_.empty() && SSL_is_init_finished(handle_.get()) == 1; }

void TlsChannel::drainInto(std::string& wire) {
  BIO* output = SSL_get_wbio(handle_.get());
  const std::size_t pending = BIO_ctrl_pending(output);
  if (pending == 0) return;
  wire.resize(wire.size() + pending);
  BIO_read(output, &wire[wire.size() - pending], static_cast<int>(pending));
}

}  // namespace skald
