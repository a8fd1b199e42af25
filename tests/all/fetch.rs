//! `tables fetch`, against a server on loopback that misbehaves as told.

mod server;

use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use halfmove::syzygy::Status;
use halfmove::syzygy::fetch::{Mirror, Patience, Wants, Watcher};
use halfmove::{Cancel, Error, TableName, Tables};

use self::server::{FILE, Mischief, Server};
use crate::command::{Desk, Ran, table};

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
            .says("2 files to download, 7.8 kB");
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
        (
            &server.url,
            [
                ("http_proxy", &closed),
                ("no_proxy", &"mirror.test, 127.0.0.0/8".into()),
            ],
        ),
        (&closed, [("http_proxy", &server.url), ("NO_PROXY", &"0.0.1".into())]),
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

/// Cancels as soon as a file has to be tried again.
struct Impatient(Cancel);

impl Watcher for Impatient {
    fn retries(&mut self, _: TableName, _: &str, _: Duration) {
        self.0.cancel();
    }
}

#[test]
fn the_library_fetches_and_can_be_cancelled() {
    // The library takes its proxy from this process's environment, and the test must talk to nothing else.
    let has_proxy = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]
        .iter()
        .any(|name| std::env::var_os(name).is_some());
    if has_proxy {
        let this_test = ["--exact", "fetch::the_library_fetches_and_can_be_cancelled"];
        Ran::of(
            Command::new(std::env::current_exe().unwrap())
                .args(this_test)
                .env_clear(),
        )
        .exits(0)
        .says("1 passed");
        return;
    }

    let desk = Desk::new();
    let server = Server::start("/3-4-5", &[Mischief::Busy("Retry-After: 600")]);
    let mirror = || Mirror::new(&server.url, Patience::default()).unwrap();
    let wants = |have: &Tables| Wants::new(["KRvK".parse().unwrap()], have);
    fs::create_dir(desk.path("got")).unwrap();
    let got = || Tables::open([desk.path("got")]).unwrap();

    let cancel = Cancel::new();
    let stopped = mirror()
        .with_cancel(cancel.clone())
        .fetch(&wants(&got()), &desk.path("got"), &mut Impatient(cancel));
    assert!(matches!(stopped, Err(Error::Cancelled)));

    let files = mirror().fetch(&wants(&got()), &desk.path("got"), &mut ()).unwrap();
    let statuses: Vec<_> = files.iter().map(|file| file.status).collect();
    assert_eq!(statuses, [Status::Present, Status::Fetched]);
    assert_complete(&desk);
}
