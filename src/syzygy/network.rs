//! The HTTP client, set up as curl would be by the system and the environment.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig, TlsProvider};
use ureq::{Agent, Proxy};

use crate::error::{Error, Result};

/// The system's certificates, or those of `SSL_CERT_FILE` and `SSL_CERT_DIR`. A system that has none gets Mozilla's.
fn roots() -> Result<RootCerts> {
    let found = rustls_native_certs::load_native_certs();
    let named = ["SSL_CERT_FILE", "SSL_CERT_DIR"]
        .into_iter()
        .find(|name| env::var_os(name).is_some_and(|path| !path.is_empty()));
    match named {
        _ if !found.certs.is_empty() => Ok(found
            .certs
            .iter()
            .map(|der| Certificate::from_der(der).to_owned())
            .into()),
        Some(name) => Err(Error::io(
            name,
            found
                .errors
                .first()
                .map_or("no certificate is there".into(), ToString::to_string),
        )),
        None => Ok(RootCerts::WebPki),
    }
}

/// The proxy for this URL's own scheme. ureq's choice from the environment ignores the scheme.
fn proxy(url: &Uri) -> Result<Option<Proxy>> {
    if Proxy::try_from_env().is_some_and(|any| any.is_no_proxy(url)) {
        return Ok(None);
    }
    let names = [url.scheme_str().unwrap_or("https"), "all"].map(|scheme| format!("{scheme}_proxy"));
    let set = |name: String| Some((env::var(&name).ok().filter(|value| !value.is_empty())?, name));
    let chosen = names
        .into_iter()
        .flat_map(|name| [name.clone(), name.to_uppercase()])
        .find_map(set);
    chosen
        .map(|(value, name)| Proxy::new(&value).map_err(|error| Error::io(name, error)))
        .transpose()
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
