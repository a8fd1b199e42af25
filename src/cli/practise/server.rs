//! A server for one page, on loopback, that answers only that page.

use std::io::Read;
use std::net::Ipv4Addr;

use halfmove::error::{Error, Result};
use serde_json::Value;
use tiny_http::{Header, Method, Request, Response};

/// Far more than the moves of any game.
const MOST_BYTES: u64 = 1 << 17;
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'";

pub(super) struct Server {
    http: tiny_http::Server,
    pub port: u16,
}

impl Server {
    /// Port 0 takes any that is free.
    pub fn bind(port: u16) -> Result<Server> {
        let failed = |error: &dyn std::fmt::Display| Error::io(format!("127.0.0.1:{port}"), error);
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| failed(&error))?;
        let port = listener.local_addr().map_err(|error| failed(&error))?.port();
        Ok(Server {
            http: tiny_http::Server::from_listener(listener, None).map_err(|error| failed(&error))?,
            port,
        })
    }

    /// Another site can make the browser send requests here, or give its own name this address. Neither is answered.
    fn is_own(&self, request: &Request) -> bool {
        let values = |name: &'static str| {
            request
                .headers()
                .iter()
                .filter(move |header| header.field.equiv(name))
                .map(|header| header.value.as_str())
        };
        let own = ["127.0.0.1", "localhost"].map(|host| {
            if self.port == 80 {
                host.into()
            } else {
                format!("{host}:{}", self.port)
            }
        });
        let [host] = values("Host").collect::<Vec<_>>()[..] else {
            return false;
        };
        own.iter().any(|own| own.eq_ignore_ascii_case(host))
            && values("Origin").all(|origin| origin.eq_ignore_ascii_case(&format!("http://{host}")))
    }

    /// Serves `page`, and what `answer` gives for a request's name and body, until the process is ended.
    pub fn serve(&self, page: &str, mut answer: impl FnMut(&str, &Value) -> Result<Option<Value>>) {
        for mut request in self.http.incoming_requests() {
            let (status, kind, body) = match (request.method().clone(), request.url().to_owned().as_str()) {
                _ if !self.is_own(&request) => (
                    403,
                    "text/plain",
                    "This page answers only under its own address.".into(),
                ),
                (Method::Get | Method::Head, "/") => (200, "text/html", page.into()),
                (Method::Post, url) => {
                    let body = serde_json::from_reader(request.as_reader().take(MOST_BYTES));
                    match body
                        .map_err(|error| Error::Invalid(error.to_string()))
                        .and_then(|body| answer(url.trim_start_matches('/'), &body))
                    {
                        Ok(Some(answer)) => (200, "application/json", answer.to_string()),
                        Ok(None) => (404, "text/plain", "There is no such request.".into()),
                        Err(error) => (400, "text/plain", error.to_string()),
                    }
                }
                _ => (404, "text/plain", "There is no such page.".into()),
            };
            let kind = format!("{kind}; charset=utf-8");
            let headers = [
                ("Content-Type", &*kind),
                ("Content-Security-Policy", POLICY),
                ("X-Content-Type-Options", "nosniff"),
                ("Cache-Control", "no-store"),
            ];
            let headers = headers.map(|(name, value)| Header::from_bytes(name, value).expect("our headers are ASCII"));
            // A browser that has gone away is no fault of ours.
            let _ = request.respond(headers.into_iter().fold(
                Response::from_string(body).with_status_code(status),
                Response::with_header,
            ));
        }
    }
}
