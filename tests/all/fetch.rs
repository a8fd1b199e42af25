//! `tables fetch`, against a server on loopback that misbehaves as told.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::command::{Desk, Ran, table};

/// The file on which the server misbehaves.
const FILE: &str = "KRvK.rtbz";

#[derive(Clone, Copy)]
enum Mischief {
    None,
    Cut,
    IgnoreRange,
    Status(u16),
    /// 503, with these headers.
    Busy(&'static str),
    Stall,
    Corrupt,
}

#[derive(Clone)]
struct Server {
    url: String,
    script: Arc<Mutex<VecDeque<Mischief>>>,
    /// The first byte of `FILE` that each request asked for.
    asked_from: Arc<Mutex<Vec<usize>>>,
}

impl Server {
    fn start(folder: &'static str, script: &[Mischief]) -> Server {
        Server::listen(folder, script, None)
    }

    fn listen(folder: &'static str, script: &[Mischief], tls: Option<Arc<rustls::ServerConfig>>) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server {
            url: format!(
                "{}://{}",
                if tls.is_some() { "https" } else { "http" },
                listener.local_addr().unwrap()
            ),
            script: Arc::new(Mutex::new(script.iter().copied().collect())),
            asked_from: Arc::default(),
        };
        let shared = server.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = shared.clone();
                let tls = tls.clone();
                thread::spawn(
                    move || match tls.map(|tls| rustls::ServerConnection::new(tls).unwrap()) {
                        Some(tls) => server.serve(rustls::StreamOwned::new(tls, stream), folder),
                        None => server.serve(stream, folder),
                    },
                );
            }
        });
        server
    }

    fn serve(&self, stream: impl Read + Write, folder: &str) -> std::io::Result<()> {
        let mut reader = BufReader::new(stream);
        // As a SOCKS 5 proxy too, the server leads only to itself: a greeting, then a request for an IPv4 address.
        if reader.fill_buf()?.first() == Some(&5) {
            for (asked, answer) in [(3, &[5, 0][..]), (10, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])] {
                reader.read_exact(&mut vec![0; asked])?;
                reader.get_mut().write_all(answer)?;
            }
        }
        let head = |reader: &mut dyn BufRead| {
            reader
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect::<Vec<_>>()
        };
        let mut request = head(&mut reader);
        // As a proxy, the server tunnels to itself.
        if request[0].starts_with("CONNECT") {
            reader.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            request = head(&mut reader);
        }
        let stream = reader.get_mut();
        let (directory, name) = request[0].split(' ').nth(1).unwrap().rsplit_once('/').unwrap();
        let range = request.iter().find_map(|line| {
            line.to_lowercase()
                .strip_prefix("range: bytes=")?
                .strip_suffix('-')?
                .parse()
                .ok()
        });
        let mischief = match (
            directory
                .trim_end_matches("-wdl")
                .trim_end_matches("-dtz")
                .ends_with(folder)
                && folder.is_empty() == directory.is_empty(),
            name,
        ) {
            // A flat mirror answers as an S3 bucket does.
            (false, _) => Mischief::Status(if folder.is_empty() { 403 } else { 404 }),
            (true, FILE) => {
                self.asked_from.lock().unwrap().push(range.unwrap_or(0));
                self.script.lock().unwrap().pop_front().unwrap_or(Mischief::None)
            }
            (true, _) => Mischief::None,
        };
        let mut body = table(name);
        match (mischief, range) {
            (Mischief::Status(code), _) => {
                return write!(
                    stream,
                    "HTTP/1.1 {code} No\r\nRetry-After: 0\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                );
            }
            (Mischief::Busy(headers), _) => {
                return write!(
                    stream,
                    "HTTP/1.1 503 Busy\r\n{headers}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                );
            }
            (Mischief::IgnoreRange, _) | (_, None) => write!(stream, "HTTP/1.1 200 OK\r\n")?,
            (_, Some(from)) => {
                write!(
                    stream,
                    "HTTP/1.1 206 Partial\r\nContent-Range: bytes {from}-{}/{}\r\n",
                    body.len() - 1,
                    body.len()
                )?;
                body.drain(..from);
            }
        }
        write!(stream, "Content-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
        match mischief {
            Mischief::Cut | Mischief::Stall => body.truncate(3000),
            Mischief::Corrupt => body[100] ^= 1,
            _ => {}
        }
        stream.write_all(&body).and_then(|()| stream.flush())?;
        if matches!(mischief, Mischief::Stall) {
            reader.read_line(&mut String::new())?;
        }
        Ok(())
    }

    fn line(&self, options: &str) -> String {
        format!("tables fetch KRvK --into got --mirror {} {options}", self.url)
    }

    fn asked_from(&self) -> Vec<usize> {
        self.asked_from.lock().unwrap().clone()
    }
}

fn files(desk: &Desk) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(desk.path("got"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[track_caller]
fn assert_complete(desk: &Desk) {
    assert_eq!(files(desk), ["KRvK.rtbw", FILE]);
    assert!(fs::read(desk.path("got").join(FILE)).unwrap() == table(FILE));
}

#[test]
fn passing_faults_are_got_over() {
    use Mischief::*;
    let cases: [(&[Mischief], &[usize]); 6] = [
        (&[], &[0]),
        (&[Cut, Cut], &[0, 3000, 6000]),
        (&[Cut, IgnoreRange], &[0, 3000]),
        (&[Status(429), Status(503)], &[0, 0, 0]),
        (&[Stall], &[0, 3000]),
        (&[Corrupt], &[0, 0]),
    ];
    for (script, asked_from) in cases {
        let desk = Desk::new();
        let server = Server::start("/3-4-5", script);
        desk.run(&server.line("--timeout 2"))
            .exits(0)
            .says("2 files to download, 7.84 kB");
        assert_complete(&desk);
        desk.run(&server.line("")).exits(0).says("2 already there");
        assert_eq!(server.asked_from(), asked_from);
    }
}

#[test]
fn lasting_faults_leave_nothing_under_a_tables_name_and_a_second_run_finishes() {
    for (mischief, message) in [
        (Mischief::Status(404), "404"),
        (Mischief::Status(503), "503"),
        (Mischief::Corrupt, "checksum"),
    ] {
        let desk = Desk::new();
        let server = Server::start("/3-4-5", &[mischief; 9]);
        desk.run(&server.line("--retries 1")).exits(2).says(message);
        assert_eq!(files(&desk), ["KRvK.rtbw"]);
        server.script.lock().unwrap().clear();
        desk.run(&server.line("")).exits(0);
        assert_complete(&desk);
    }
}

#[test]
fn a_run_that_is_killed_halfway_is_resumed_by_those_that_waited_for_it() {
    let desk = Desk::new();
    let server = Server::start("/3-4-5", &[Mischief::Stall]);
    let spawn = || {
        desk.command(&server.line(""))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let mut first = spawn();
    let start = Instant::now();
    while !fs::metadata(desk.path("got/KRvK.rtbz.part")).is_ok_and(|part| part.len() == 3000) {
        assert!(start.elapsed() < Duration::from_secs(20), "the download did not begin");
        thread::sleep(Duration::from_millis(10));
    }
    let others = [spawn(), spawn()];
    assert_eq!(files(&desk), ["KRvK.rtbw", "KRvK.rtbz.part"]);
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(others.into_iter().all(|mut other| other.wait().unwrap().success()));
    assert_complete(&desk);
    assert_eq!(server.asked_from(), [0, 3000]);
}

#[test]
fn a_flat_mirror_serves_too_and_a_corrupt_file_is_replaced() {
    let desk = Desk::new();
    desk.write("got/KRvK.rtbz", "rubbish")
        .run(&Server::start("", &[]).line(""))
        .exits(0);
    assert_complete(&desk);
}

#[test]
fn the_proxy_of_the_mirrors_scheme_is_used() {
    let server = Server::start("/3-4-5", &[]);
    // Nothing listens at this address.
    let closed = format!(
        "http://{}",
        TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
    );
    let socks = server.url.replace("http", "socks5");
    for (mirror, variables) in [
        (&closed, [("HTTP_PROXY", &server.url), ("HTTPS_PROXY", &closed)]),
        (&closed, [("ALL_PROXY", &socks), ("HTTPS_PROXY", &closed)]),
        (&server.url, [("https_proxy", &closed), ("HTTPS_PROXY", &closed)]),
        (
            &server.url,
            [("http_proxy", &closed), ("NO_PROXY", &"127.0.0.1".into())],
        ),
    ] {
        let desk = Desk::new();
        Ran::of(
            desk.command(&format!("tables fetch KRvK --into got --retries 0 --mirror {mirror}"))
                .envs(variables),
        )
        .exits(0);
        assert_complete(&desk);
    }
    Ran::of(
        Desk::new()
            .command(&server.line(""))
            .env("ALL_PROXY", "gopher://127.0.0.1"),
    )
    .exits(2)
    .says("ALL_PROXY");
}

#[test]
fn tls_trusts_the_systems_certificates_and_no_others() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    #[allow(deprecated, reason = "the client has this provider too")]
    let tls = rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap();
    let tls = tls.with_no_client_auth().with_single_cert(
        vec![made.cert.der().clone()],
        made.signing_key.serialize_der().try_into().unwrap(),
    );
    let desk = Desk::new();
    let server = Server::listen("/3-4-5", &[Mischief::Cut], Some(Arc::new(tls.unwrap())));
    let refused = desk.run(&server.line("")).exits(2).says("SSL_CERT_FILE");
    assert!(!refused.stderr.contains("trying again"), "{}", refused.stderr);
    Ran::of(desk.command(&server.line("")).env("SSL_CERT_FILE", "nowhere.pem"))
        .exits(2)
        .says("nowhere.pem");
    desk.write("authority.pem", made.cert.pem());
    Ran::of(desk.command(&server.line("")).env("SSL_CERT_FILE", "authority.pem")).exits(0);
    assert_complete(&desk);
    assert_eq!(server.asked_from(), [0, 3000]);
}

#[test]
fn retry_after_is_honoured_as_a_date_and_never_cut_short() {
    let by_date = Mischief::Busy("Date: Sun, 06 Nov 1994 08:49:37 GMT\r\nRetry-After: Sun, 06 Nov 1994 08:49:39 GMT");
    Desk::new()
        .run(&Server::start("/3-4-5", &[by_date]).line(""))
        .exits(0)
        .says("trying again in 2.0 s");
    let server = Server::start("/3-4-5", &[Mischief::Busy("Retry-After: 3600")]);
    Desk::new()
        .run(&server.line(""))
        .exits(2)
        .says("left alone for 60 minutes");
    assert_eq!(server.asked_from(), [0]);
}

#[test]
fn of_a_list_of_folders_the_first_is_filled() {
    let desk = Desk::new().with_tables("other", &["KQvK"]);
    let advice = desk
        .write("got/KRvK.rtbz", "")
        .run("survey KRvK --tables got:other")
        .exits(2)
        .says("--into got");
    assert!(!advice.stderr.contains("got:"));
    desk.run(&format!(
        "tables fetch KRvK --tables got:other --mirror {}",
        Server::start("", &[]).url
    ))
    .exits(0);
    assert_complete(&desk);
}

#[test]
fn a_dry_run_lists_what_is_missing_with_its_dependencies() {
    let urls = Desk::new()
        .run("tables fetch KRBvKRP KRPvKRPP --dry-run")
        .exits(0)
        .stdout;
    for path in [
        "3-4-5-wdl/KRBvKP.rtbw",
        "3-4-5-dtz/KRPvKR.rtbz",
        "6-wdl/KRBvKRP.rtbw",
        "7/4v3_pawnful/KRPPvKRP.rtbz",
        "7/4v3_pawnless/KQQRvKQR.rtbw",
    ] {
        assert!(
            urls.contains(&format!("https://tablebase.lichess.ovh/tables/standard/{path}\n")),
            "{path}"
        );
    }
    assert!(!urls.contains("/KRBvKR.rtbw"), "that one is embedded");
}
