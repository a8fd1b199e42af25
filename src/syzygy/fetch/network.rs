//! The HTTP client, set up as curl would be by the system and the environment.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig, TlsProvider};
use ureq::{Agent, Proxy};

use super::no_proxy::exempts;
use crate::error::{Error, Result};

/// The system's certificates, or those of `SSL_CERT_FILE` and `SSL_CERT_DIR`. A system that has none gets Mozilla's.
fn roots() -> Result<RootCerts> {
    let found = rustls_native_certs::load_native_certs();
    if !found.certs.is_empty() {
        let certificates = found.certs.iter().map(|der| Certificate::from_der(der).to_owned());
        return Ok(certificates.into());
    }
    let Some(variable) = Variable::first_set(["SSL_CERT_FILE", "SSL_CERT_DIR"]) else {
        return Ok(RootCerts::WebPki);
    };
    match found.errors.first() {
        Some(error) => Err(Error::io(variable.name, error)),
        None => Err(Error::io(variable.name, "no certificate is there")),
    }
}

/// A variable of the environment that is set and not empty.
struct Variable {
    name: &'static str,
    value: String,
}

impl Variable {
    fn first_set(names: impl IntoIterator<Item = &'static str>) -> Option<Variable> {
        names.into_iter().find_map(|name| {
            let value = env::var_os(name).filter(|value| !value.is_empty())?;
            let value = value.to_string_lossy().into_owned();
            Some(Variable { name, value })
        })
    }
}

/// The proxy for this URL. ureq's own choice ignores the scheme, and reads `NO_PROXY` otherwise than curl.
fn proxy(url: &Uri) -> Result<Option<Proxy>> {
    if let Some(list) = Variable::first_set(["no_proxy", "NO_PROXY"])
        && exempts(&list.value, url.host().unwrap_or_default())
    {
        return Ok(None);
    }

    let of_scheme = match url.scheme_str() {
        Some("http") => ["http_proxy", "HTTP_PROXY"],
        _ => ["https_proxy", "HTTPS_PROXY"],
    };
    let Some(variable) = Variable::first_set(of_scheme.into_iter().chain(["all_proxy", "ALL_PROXY"])) else {
        return Ok(None);
    };
    let proxy = Proxy::new(&variable.value).map_err(|error| Error::io(variable.name, error))?;
    Ok(Some(proxy))
}

/// A client for the server at `base`, which may stay silent for `timeout`.
pub(super) fn agent(base: &str, timeout: Duration) -> Result<Agent> {
    let url: Uri = base.parse().map_err(|error| Error::io(base, error))?;
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, which public files do not need; it builds far faster"
    )]
    let tls = TlsConfig::builder()
        .provider(TlsProvider::Rustls)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .tls_config(tls.root_certs(roots()?).build())
        .proxy(proxy(&url)?)
        .http_status_as_error(false)
        .user_agent(concat!("halfmove/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(timeout))
        .timeout_connect(Some(timeout))
        .timeout_per_write(Some(timeout))
        .timeout_per_read(Some(timeout));
    Ok(config.build().into())
}
