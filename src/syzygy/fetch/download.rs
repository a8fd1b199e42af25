//! One attempt at one file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use ureq::http::Response;
use ureq::{Agent, Body};

use super::Watcher;
use crate::chess::table_name::TableName;
use crate::system::cancel::Cancel;
use crate::syzygy::TableFile;
use crate::syzygy::official::Stamp;
use crate::syzygy::verify::without_path;

/// A server that asks for more patience than this is left alone.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
const BUFFER_BYTES: usize = 1 << 18;

/// Why an attempt failed, by what to do next.
pub(super) enum Setback {
    /// The file may lie elsewhere on the mirror.
    NotFound { status: u16 },
    /// Worth another try, after at least `wait`.
    Passing { cause: String, wait: Duration },
    /// Another try at this file would end the same.
    Lasting(String),
    /// The mirror must not, or cannot, be asked again now.
    Hopeless(String),
}

fn passing(cause: impl ToString) -> Setback {
    Setback::Passing {
        cause: cause.to_string(),
        wait: Duration::ZERO,
    }
}

fn lasting(cause: impl ToString) -> Setback {
    Setback::Lasting(cause.to_string())
}

/// A file that is being downloaded under a temporary name.
pub(super) struct Download<'a> {
    pub name: TableName,
    /// Locked, and holding what earlier attempts have brought.
    pub file: File,
    pub path: &'a Path,
    pub agent: &'a Agent,
    /// How long the agent lets the server stay silent.
    pub timeout: Duration,
    pub watcher: &'a mut dyn Watcher,
    pub cancel: &'a Cancel,
}

impl Download<'_> {
    /// How many bytes are on disk.
    pub fn length(&self) -> u64 {
        self.file.metadata().map_or(0, |metadata| metadata.len())
    }

    /// Gets the rest of the file from `url`, and checks the whole.
    pub fn attempt(&mut self, url: &str) -> Result<(), Setback> {
        self.get_the_rest(url)?;
        if let Err(error) = TableFile::on_disk(self.name, self.path.into()).verify() {
            self.start_again()?;
            return Err(passing(format_args!("the download is {}", without_path(error))));
        }
        Ok(())
    }

    fn start_again(&mut self) -> Result<(), Setback> {
        self.file.set_len(0).map_err(lasting)?;
        self.file.rewind().map_err(lasting)
    }

    fn get_the_rest(&mut self, url: &str) -> Result<(), Setback> {
        let had = self.file.seek(SeekFrom::End(0)).map_err(lasting)?;
        let mut request = self.agent.get(url);
        if had > 0 {
            request = request.header("Range", format!("bytes={had}-"));
        }
        let response = request.call().map_err(|error| self.setback(error))?;

        match response.status().as_u16() {
            200 => {
                self.start_again()?;
                self.append(response.into_body(), 0)
            }
            206 if header(&response, "content-range").starts_with(&format!("bytes {had}-")) => {
                self.append(response.into_body(), had)
            }
            206 => {
                self.start_again()?;
                Err(passing("the server sent another range than was asked for"))
            }
            // Everything is here already; the check will tell.
            416 => Ok(()),
            // S3 answers 403 for a key that does not exist, unless its bucket may be listed.
            status @ (403 | 404 | 410) => Err(Setback::NotFound { status }),
            408 | 429 | 500..=599 => Err(busy(&response)),
            _ => Err(lasting(format_args!("HTTP {}", response.status()))),
        }
    }

    /// Writes `body` after the `length` bytes that the file has.
    fn append(&mut self, body: Body, mut length: u64) -> Result<(), Setback> {
        let name = self.name;
        // Other builds differ in size from the official one, but not by this much.
        let too_much = Stamp::official(name).map_or(u64::MAX, |stamp| 4 * stamp.length + (1 << 20));
        let mut body = body.into_reader();
        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            self.cancel.check().map_err(lasting)?;
            let read = body.read(&mut buffer).map_err(|error| self.setback(error.into()))?;
            if read == 0 {
                return Ok(());
            }
            if length > too_much {
                self.start_again()?;
                return Err(lasting("the server sends far more than any build of this table holds"));
            }

            let written = self.file.write_all(&buffer[..read]);
            written.map_err(|error| lasting(format_args!("cannot write {name}: {error}")))?;
            length += read as u64;
            self.watcher.has(length);
        }
    }

    fn setback(&self, error: ureq::Error) -> Setback {
        if let Some(fault @ rustls::Error::InvalidCertificate(_)) = tls_error(&error) {
            return Setback::Hopeless(format!(
                "{fault}; to trust another authority, name its certificate in SSL_CERT_FILE"
            ));
        }
        match error {
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => Setback::Hopeless(error.to_string()),
            ureq::Error::Timeout(_) => passing(format_args!(
                "the server was silent for {} s",
                self.timeout.as_secs_f64()
            )),
            _ => passing(format_args!("the connection failed ({error})")),
        }
    }
}

fn tls_error(error: &ureq::Error) -> Option<&rustls::Error> {
    match error {
        ureq::Error::Rustls(error) => Some(error),
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref(),
        _ => None,
    }
}

/// The value of a header, or nothing.
fn header<'a>(response: &'a Response<Body>, name: &str) -> &'a str {
    let value = response.headers().get(name).and_then(|value| value.to_str().ok());
    value.unwrap_or_default().trim()
}

fn busy(response: &Response<Body>) -> Setback {
    let cause = format!("HTTP {}", response.status());
    let wait = retry_after(response).unwrap_or_default();
    if wait > LONGEST_WAIT {
        let minutes = wait.as_secs().div_ceil(60);
        return Setback::Hopeless(format!(
            "{cause}; the server asks to be left alone for {minutes} minutes"
        ));
    }
    Setback::Passing { cause, wait }
}

/// `Retry-After` is seconds, or a date by the server's own clock (RFC 9110, 10.2.3).
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let value = header(response, "retry-after");
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let until = httpdate::parse_http_date(value).ok()?;
    let now = httpdate::parse_http_date(header(response, "date")).unwrap_or_else(|_| SystemTime::now());
    until.duration_since(now).ok()
}
