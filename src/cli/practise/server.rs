//! A server for one page, on loopback, that answers only that page. Each connection has a thread, so none holds up
//! another.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use halfmove::error::{Error, Result};

use super::http::{Request, Response, Status, TIME_LIMIT};

/// How long connections may fail to be accepted before the server gives up. By then, any idle ones that had used up
/// the process's files or threads have been closed.
const PATIENCE: Duration = TIME_LIMIT.saturating_mul(3);
const PAUSE_AFTER_A_FAILURE: Duration = Duration::from_millis(50);

pub(super) struct Server {
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    /// Without a `port`, it takes any that is free.
    pub fn bind(port: Option<u16>) -> Result<Server> {
        let wanted = SocketAddr::from((Ipv4Addr::LOCALHOST, port.unwrap_or(0)));
        let failed = |error: io::Error| Error::io(wanted.to_string(), error);
        let listener = TcpListener::bind(wanted).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        Ok(Server { listener, address })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the process is ended. It returns only to say why it cannot go on.
    pub fn serve(&self, respond: impl Fn(&Request) -> Response + Sync) -> Error {
        let respond = &respond;
        thread::scope(|scope| {
            let mut failing_since = None;
            loop {
                let started = self.listener.accept().and_then(|(stream, _)| {
                    thread::Builder::new().spawn_scoped(scope, move || self.converse(stream, respond))
                });
                let Err(error) = started else {
                    failing_since = None;
                    continue;
                };
                if failing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                    return Error::io(self.address.to_string(), error);
                }
                thread::sleep(PAUSE_AFTER_A_FAILURE);
            }
        })
    }

    /// Answers one request. A failure, such as a browser that has gone away, ends only this connection.
    fn converse(&self, mut stream: TcpStream, respond: impl Fn(&Request) -> Response) -> io::Result<()> {
        let request = match Request::read(&mut stream) {
            Ok(request) => request,
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                return Response::refusal(Status::BadRequest, error.to_string()).send(&mut stream, None);
            }
            Err(error) => return Err(error),
        };
        let response = if self.is_own(&request) {
            respond(&request)
        } else {
            Response::refusal(Status::Forbidden, "This page answers only under its own address.")
        };
        response.send(&mut stream, Some(&request.method))
    }

    /// Another site can make the browser send requests here, or give its own name this address. Neither is answered.
    fn is_own(&self, request: &Request) -> bool {
        let [host] = request.values("Host")[..] else {
            return false;
        };
        let port = match self.address.port() {
            80 => String::new(),
            port => format!(":{port}"),
        };
        let is_host = |name: &str| host.eq_ignore_ascii_case(&format!("{name}{port}"));
        let is_this_page = |origin: &str| origin.eq_ignore_ascii_case(&format!("http://{host}"));
        (is_host("127.0.0.1") || is_host("localhost")) && request.values("Origin").into_iter().all(is_this_page)
    }
}
