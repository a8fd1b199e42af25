//! As much HTTP as one page needs: a request and its response on each connection.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::Value;

/// How long a whole request may take to arrive, and a write to be taken.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(10);
/// For the head and for the body. It is far more than the moves of any game.
const MOST_BYTES: usize = 1 << 17;
const MOST_HEADERS: usize = 64;
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; \
                      connect-src 'self'; frame-ancestors 'none'";

pub(super) struct Request {
    pub method: String,
    pub path: String,
    headers: Vec<Header>,
    pub body: Vec<u8>,
}

struct Header {
    name: String,
    value: String,
}

impl Request {
    /// A request that is not HTTP, or is too long, fails with `ErrorKind::InvalidData`.
    pub fn read(stream: &mut TcpStream) -> io::Result<Request> {
        let deadline = Instant::now() + TIME_LIMIT;
        let mut bytes = Vec::new();
        let mut request = loop {
            read_more(stream, &mut bytes, deadline)?;
            if let Some(request) = Request::parse(&bytes)? {
                break request;
            }
            if bytes.len() > MOST_BYTES {
                return Err(malformed("the headers are too long"));
            }
        };

        let length = request.body_length()?;
        while request.body.len() < length {
            read_more(stream, &mut request.body, deadline)?;
        }
        request.body.truncate(length);
        Ok(request)
    }

    /// The request with as much of its body as has come; `None` until the head is whole.
    fn parse(bytes: &[u8]) -> io::Result<Option<Request>> {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(head_length) = head.parse(bytes).map_err(malformed)? else {
            return Ok(None);
        };
        let owned = |header: &httparse::Header| Header {
            name: header.name.into(),
            value: String::from_utf8_lossy(header.value).into(),
        };
        Ok(Some(Request {
            method: head.method.unwrap_or_default().into(),
            path: head.path.unwrap_or_default().into(),
            headers: head.headers.iter().map(owned).collect(),
            body: bytes[head_length..].to_vec(),
        }))
    }

    /// The value of each header of this name.
    pub fn values(&self, name: &str) -> Vec<&str> {
        let named = self
            .headers
            .iter()
            .filter(|header| header.name.eq_ignore_ascii_case(name));
        named.map(|header| header.value.as_str()).collect()
    }

    fn body_length(&self) -> io::Result<usize> {
        let length = match self.values("Content-Length")[..] {
            [] => 0,
            [length] => length.parse().map_err(|_| malformed("the length is not a number"))?,
            _ => return Err(malformed("there are several lengths")),
        };
        if length > MOST_BYTES {
            return Err(malformed("the body is too long"));
        }
        Ok(length)
    }
}

fn malformed(why: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, why.to_string())
}

fn read_more(stream: &mut TcpStream, bytes: &mut Vec<u8>, deadline: Instant) -> io::Result<()> {
    let mut buffer = [0; 4096];
    loop {
        let time_left = deadline.saturating_duration_since(Instant::now());
        if time_left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        stream.set_read_timeout(Some(time_left))?;
        match stream.read(&mut buffer) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(count) => {
                bytes.extend_from_slice(&buffer[..count]);
                return Ok(());
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Status {
    Ok,
    BadRequest,
    Forbidden,
    NotFound,
}

pub(super) struct Response {
    status: Status,
    content_type: &'static str,
    body: String,
}

impl Response {
    pub fn html(page: String) -> Response {
        Response {
            status: Status::Ok,
            content_type: "text/html",
            body: page,
        }
    }

    pub fn json(value: &Value) -> Response {
        Response {
            status: Status::Ok,
            content_type: "application/json",
            body: value.to_string(),
        }
    }

    pub fn refusal(status: Status, why: impl Into<String>) -> Response {
        Response {
            status,
            content_type: "text/plain",
            body: why.into(),
        }
    }

    /// Sends it in answer to a request with this `method`, if one could be read.
    pub fn send(&self, stream: &mut TcpStream, method: Option<&str>) -> io::Result<()> {
        let status = match self.status {
            Status::Ok => "200 OK",
            Status::BadRequest => "400 Bad Request",
            Status::Forbidden => "403 Forbidden",
            Status::NotFound => "404 Not Found",
        };
        let mut message = format!(
            "HTTP/1.1 {status}\r\n\
             Content-Type: {}; charset=utf-8\r\n\
             Content-Length: {}\r\n\
             Content-Security-Policy: {POLICY}\r\n\
             X-Content-Type-Options: nosniff\r\n\
             Cache-Control: no-store\r\n\
             Connection: close\r\n\r\n",
            self.content_type,
            self.body.len()
        );
        if method != Some("HEAD") {
            message += &self.body;
        }
        stream.set_write_timeout(Some(TIME_LIMIT))?;
        stream.write_all(message.as_bytes())
    }
}
