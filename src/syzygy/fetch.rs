//! Downloads tables. A file takes its name only once it is whole and checked.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use shakmaty::Color;
use ureq::Agent;
use ureq::http::Response;

use super::{TableFile, network, official};
use crate::chess::table_name::{Metric, TableName};
use crate::error::{Error, Result};
use crate::system::part_file;

pub const LICHESS: &str = "https://tablebase.lichess.ovh/tables/standard/";
const LONGEST_BACK_OFF: Duration = Duration::from_secs(60);
/// A server that asks for more patience than this is left alone.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);

/// How a mirror arranges its files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrangement {
    Lichess,
    Sesse,
    /// All files in one folder.
    Flat,
}

impl Arrangement {
    fn folder(self, name: TableName) -> String {
        let material = name.material;
        let metric = if name.metric == Metric::Wdl { "wdl" } else { "dtz" };
        match (self, material.men()) {
            (Arrangement::Flat, _) => String::new(),
            (Arrangement::Lichess, ..=5) => format!("3-4-5-{metric}/"),
            (Arrangement::Lichess, 6) => format!("6-{metric}/"),
            (Arrangement::Lichess, _) => {
                let pawns = if material.pawns() > 0 { "pawnful" } else { "pawnless" };
                format!(
                    "7/{}v{}_{pawns}/",
                    material.men_of(Color::White),
                    material.men_of(Color::Black)
                )
            }
            (Arrangement::Sesse, ..=5) => "3-4-5/".into(),
            (Arrangement::Sesse, men) => format!("{men}-{}/", metric.to_uppercase()),
        }
    }
}

/// Hears how a download goes.
pub trait Watcher {
    /// So many bytes of the current file are on disk.
    fn at(&self, bytes: u64);
    fn note(&self, message: String);
}

/// Why a file was not fetched, by what that says of the next.
pub enum Failure {
    /// The mirror lacks this file, and may have others.
    Absent(Error),
    Unlucky(Error),
    /// No other file will fare better.
    Hopeless(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Unlucky(error)
    }
}

enum Setback {
    NotFound(u16),
    /// The mirror must not, or cannot, be asked again now.
    Hopeless(String),
    /// Worth another try, after at least this long.
    Passing(String, Duration),
    Final(String),
}

fn passing(cause: impl ToString) -> Setback {
    Setback::Passing(cause.to_string(), Duration::ZERO)
}

fn last_straw(cause: impl ToString) -> Setback {
    Setback::Final(cause.to_string())
}

pub struct Mirror {
    base: String,
    /// The arrangements that the mirror may have, likeliest first.
    arrangements: Vec<Arrangement>,
    agent: Agent,
    timeout: Duration,
    retries: u32,
}

impl Mirror {
    /// `timeout` is how long the server may stay silent; `retries`, how often to try again without getting further.
    pub fn new(base: &str, timeout: Duration, retries: u32) -> Result<Mirror> {
        let mut arrangements = vec![Arrangement::Lichess, Arrangement::Sesse, Arrangement::Flat];
        if base.contains("sesse.net") {
            arrangements.swap(0, 1);
        }
        let base = format!("{}/", base.trim_end_matches('/'));
        Ok(Mirror {
            agent: network::agent(&base, timeout)?,
            base,
            arrangements,
            timeout,
            retries,
        })
    }

    pub fn url(&self, name: TableName) -> String {
        format!("{}{}{name}", self.base, self.arrangements[0].folder(name))
    }

    /// Brings `name` into `folder`, going on from an earlier attempt and waiting for any other run that is at it.
    pub fn fetch(&mut self, name: TableName, folder: &Path, watcher: &dyn Watcher) -> Result<PathBuf, Failure> {
        let target = folder.join(name.to_string());
        let partial = folder.join(format!("{name}.part"));
        let on_disk = |error| Failure::from(Error::io(&partial, error));
        let mut file = part_file::claim(&partial, true)
            .map_err(on_disk)?
            .expect("waiting ends with the lock");
        let outcome = if TableFile::on_disk(name, target.clone()).verify().is_ok() {
            fs::remove_file(&partial).map_err(on_disk)
        } else {
            self.complete(name, &mut file, &partial, watcher).and_then(|()| {
                file.sync_all()
                    .and_then(|()| fs::rename(&partial, &target))
                    .map_err(on_disk)
            })
        };
        if outcome.is_err() && file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            fs::remove_file(&partial).map_err(on_disk)?;
        }
        outcome.map(|()| target)
    }

    fn complete(
        &mut self,
        name: TableName,
        file: &mut File,
        path: &Path,
        watcher: &dyn Watcher,
    ) -> Result<(), Failure> {
        let mut failures = 0;
        let mut not_found = 0;
        let mut furthest = 0;
        let first_url = self.url(name);
        loop {
            let url = self.url(name);
            let checked = self.download(&url, name, file, watcher).and_then(|()| {
                match TableFile::on_disk(name, path.into()).verify() {
                    Ok(_) => Ok(()),
                    Err(error) => {
                        file.set_len(0).map_err(last_straw)?;
                        Err(passing(if let Error::BadTable { fault, .. } = error {
                            format!("the download is {fault}")
                        } else {
                            error.to_string()
                        }))
                    }
                }
            });
            let reached = file.metadata().map_or(0, |metadata| metadata.len());
            failures = if reached > furthest { 0 } else { failures + 1 };
            furthest = furthest.max(reached);
            match checked {
                Ok(()) => return Ok(()),
                Err(Setback::NotFound(status)) => {
                    self.arrangements.rotate_left(1);
                    not_found = not_found + 1;
                    failures = 0;
                    if not_found >= self.arrangements.len() {
                        let refused = if status == 403 { ", or refuses it" } else { "" };
                        let cause = format!("the mirror does not have this file{refused} (HTTP {status})");
                        return Err(Failure::Absent(Error::io(first_url, cause)));
                    }
                }
                Err(Setback::Passing(cause, wait)) if failures <= self.retries => {
                    let wait = wait.max(Duration::from_millis(250 << failures.min(10)).min(LONGEST_BACK_OFF));
                    watcher.note(format!("{name}: {cause}; trying again in {:.1} s", wait.as_secs_f64()));
                    thread::sleep(wait);
                }
                Err(Setback::Passing(cause, _) | Setback::Final(cause)) => return Err(Error::io(url, cause).into()),
                Err(Setback::Hopeless(cause)) => return Err(Failure::Hopeless(Error::io(url, cause))),
            }
        }
    }

    fn download(&self, url: &str, name: TableName, file: &mut File, watcher: &dyn Watcher) -> Result<(), Setback> {
        let had = file.seek(SeekFrom::End(0)).map_err(last_straw)?;
        let mut request = self.agent.get(url);
        if had > 0 {
            request = request.header("Range", format!("bytes={had}-"));
        }
        let response = request.call().map_err(|error| self.setback(error))?;
        let mut length = had;
        let restart = |file: &mut File| {
            file.set_len(0)
                .and_then(|()| file.seek(SeekFrom::Start(0)))
                .map_err(last_straw)
        };
        match response.status().as_u16() {
            200 => length = restart(file)?,
            206 if header(&response, "content-range").starts_with(&format!("bytes {had}-")) => {}
            206 => return restart(file).and(Err(passing("the server sent another range than was asked for"))),
            // Everything is here already; the check will tell.
            416 => return Ok(()),
            // S3 answers 403 for a key that does not exist, unless its bucket may be listed.
            status @ (403 | 404 | 410) => return Err(Setback::NotFound(status)),
            408 | 429 | 500..=599 => return Err(busy(&response)),
            _ => return Err(last_straw(format_args!("HTTP {}", response.status()))),
        }
        // Other builds differ in size from the official one, but not by this much.
        let too_much = official(name).map_or(u64::MAX, |(size, _)| 4 * size + (1 << 20));
        let mut body = response.into_body().into_reader();
        let mut buffer = vec![0; 1 << 18];
        while let read @ 1.. = body.read(&mut buffer).map_err(|error| self.setback(error.into()))? {
            if length > too_much {
                return restart(file).and(Err(last_straw(
                    "the server sends far more than any build of this table holds",
                )));
            }
            file.write_all(&buffer[..read])
                .map_err(|error| last_straw(format_args!("cannot write {name}: {error}")))?;
            length += read as u64;
            watcher.at(length);
        }
        Ok(())
    }

    fn setback(&self, error: ureq::Error) -> Setback {
        let of_tls = match &error {
            ureq::Error::Rustls(error) => Some(error),
            ureq::Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref()),
            _ => None,
        };
        match (&error, of_tls) {
            (_, Some(fault @ rustls::Error::InvalidCertificate(_))) => Setback::Hopeless(format!(
                "{fault}; to trust another authority, name its certificate in SSL_CERT_FILE"
            )),
            (ureq::Error::BadUri(_) | ureq::Error::Http(_), _) => Setback::Hopeless(error.to_string()),
            (ureq::Error::Timeout(_), _) => passing(format_args!(
                "the server was silent for {} s",
                self.timeout.as_secs_f64()
            )),
            _ => passing(format_args!("the connection failed ({error})")),
        }
    }
}

fn header<'a, T>(response: &'a Response<T>, name: &str) -> &'a str {
    response
        .headers()
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
        .trim()
}

/// `Retry-After` is seconds, or a date by the server's own clock (RFC 9110, 10.2.3).
fn busy<T>(response: &Response<T>) -> Setback {
    let date = |name| httpdate::parse_http_date(header(response, name)).ok();
    let until_date = || {
        date("retry-after")?
            .duration_since(date("date").unwrap_or_else(SystemTime::now))
            .ok()
    };
    let wait = header(response, "retry-after")
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
        .unwrap_or_default();
    let status = format!("HTTP {}", response.status());
    if wait > LONGEST_WAIT {
        return Setback::Hopeless(format!(
            "{status}; the server asks to be left alone for {} minutes",
            wait.as_secs().div_ceil(60)
        ));
    }
    Setback::Passing(status, wait)
}
