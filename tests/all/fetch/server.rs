//! A mirror on loopback that misbehaves as told. As a proxy, it leads only to itself.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::command::table;

/// The file on which the server misbehaves.
pub const FILE: &str = "KRvK.rtbz";

#[derive(Clone, Copy)]
pub enum Mischief {
    None,
    /// Closes the connection after 3000 bytes.
    Cut,
    IgnoreRange,
    Status(u16),
    /// 503, with these headers.
    Busy(&'static str),
    /// Falls silent after 3000 bytes.
    Stall,
    Corrupt,
}

#[derive(Clone)]
pub struct Server {
    pub url: String,
    /// What to do at each request for `FILE`.
    pub script: Arc<Mutex<VecDeque<Mischief>>>,
    /// Where the files are, but for `-wdl` or `-dtz`. Empty for a flat mirror.
    folder: &'static str,
    /// The first byte of `FILE` that each request asked for.
    asked_from: Arc<Mutex<Vec<usize>>>,
}

struct Request {
    folder: String,
    name: String,
    first_byte: Option<usize>,
}

impl Server {
    pub fn start(folder: &'static str, script: &[Mischief]) -> Server {
        Server::listen(folder, script, None)
    }

    pub fn listen(folder: &'static str, script: &[Mischief], tls: Option<Arc<rustls::ServerConfig>>) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let server = Server {
            url: format!("{scheme}://{}", listener.local_addr().unwrap()),
            script: Arc::new(Mutex::new(script.iter().copied().collect())),
            folder,
            asked_from: Arc::default(),
        };

        let shared = server.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = shared.clone();
                let tls = tls.clone();
                thread::spawn(move || server.accept(stream, tls));
            }
        });
        server
    }

    /// The command that fetches KRvK from this server.
    pub fn line(&self, options: &str) -> String {
        format!("tables fetch KRvK --into got --mirror {} {options}", self.url)
    }

    pub fn asked_from(&self) -> Vec<usize> {
        self.asked_from.lock().unwrap().clone()
    }

    fn accept(&self, stream: TcpStream, tls: Option<Arc<rustls::ServerConfig>>) -> io::Result<()> {
        match tls {
            Some(tls) => {
                let connection = rustls::ServerConnection::new(tls).unwrap();
                self.serve(rustls::StreamOwned::new(connection, stream))
            }
            None => self.serve(stream),
        }
    }

    fn serve(&self, stream: impl Read + Write) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        let request = read_request(&mut reader)?;
        let mischief = self.mischief_for(&request);
        respond(reader.get_mut(), &request, mischief)?;
        if matches!(mischief, Mischief::Stall) {
            // This returns when the client gives up.
            reader.read_line(&mut String::new())?;
        }
        Ok(())
    }

    fn mischief_for(&self, request: &Request) -> Mischief {
        let folder = request.folder.trim_end_matches("-wdl").trim_end_matches("-dtz");
        if folder != self.folder {
            // A flat mirror answers as an S3 bucket does.
            return Mischief::Status(if self.folder.is_empty() { 403 } else { 404 });
        }
        if request.name != FILE {
            return Mischief::None;
        }
        self.asked_from.lock().unwrap().push(request.first_byte.unwrap_or(0));
        self.script.lock().unwrap().pop_front().unwrap_or(Mischief::None)
    }
}

fn read_request(reader: &mut BufReader<impl Read + Write>) -> io::Result<Request> {
    // SOCKS 5 has a greeting, then a request for an IPv4 address.
    if reader.fill_buf()?.first() == Some(&5) {
        reader.read_exact(&mut [0; 3])?;
        reader.get_mut().write_all(&[5, 0])?;
        reader.read_exact(&mut [0; 10])?;
        reader.get_mut().write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    }
    let mut head = read_head(reader);
    if head[0].starts_with("CONNECT") {
        reader.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        head = read_head(reader);
    }

    let target = head[0].split(' ').nth(1).unwrap();
    // A proxy is asked for the whole URL.
    let path = match target.strip_prefix("http://") {
        Some(host_and_path) => host_and_path.trim_start_matches(|c| c != '/'),
        None => target,
    };
    let (folder, name) = path.rsplit_once('/').unwrap();
    Ok(Request {
        folder: folder.into(),
        name: name.into(),
        first_byte: head.iter().find_map(|line| first_byte_of_range(line)),
    })
}

fn read_head(reader: &mut impl BufRead) -> Vec<String> {
    let lines = reader.lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).collect()
}

fn first_byte_of_range(header: &str) -> Option<usize> {
    let header = header.to_lowercase();
    header.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok()
}

fn respond(stream: &mut impl Write, request: &Request, mischief: Mischief) -> io::Result<()> {
    let mut body = table(&request.name);
    match (mischief, request.first_byte) {
        (Mischief::Status(code), _) => {
            write!(stream, "HTTP/1.1 {code} No\r\nRetry-After: 0\r\n")?;
            body.clear();
        }
        (Mischief::Busy(headers), _) => {
            write!(stream, "HTTP/1.1 503 Busy\r\n{headers}\r\n")?;
            body.clear();
        }
        (Mischief::IgnoreRange, _) | (_, None) => write!(stream, "HTTP/1.1 200 OK\r\n")?,
        (_, Some(first)) => {
            let range = format!("bytes {first}-{}/{}", body.len() - 1, body.len());
            write!(stream, "HTTP/1.1 206 Partial\r\nContent-Range: {range}\r\n")?;
            body.drain(..first);
        }
    }
    write!(stream, "Content-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;

    match mischief {
        Mischief::Cut | Mischief::Stall => body.truncate(3000),
        Mischief::Corrupt => body[100] ^= 1,
        _ => {}
    }
    stream.write_all(&body)?;
    stream.flush()
}
