//! One error type: what failed, where, and what to do next.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything that can fail in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job stopped. Each kind has its own exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The job could not be done.
    Failed,
    /// The usage or an input is bad.
    Input,
    /// Evidence failed verification.
    Unverified,
    /// The run stopped cleanly, and the same call resumes it.
    Paused,
}

/// A failure, with its place and remedy where they are known.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    cause: String,
    path: Option<PathBuf>,
    line: Option<u64>,
    remedy: Option<String>,
    others: Vec<Error>,
}

impl Error {
    fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        Self(Box::new(Details { kind, cause, path: None, line: None, remedy: None, others: Vec::new() }))
    }

    pub(crate) fn failed(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Failed, cause)
    }

    pub(crate) fn input(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    pub(crate) fn unverified(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unverified, cause)
    }

    pub(crate) fn paused(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Paused, cause)
    }

    /// For `map_err` on a write that the system refused.
    pub(crate) fn writing(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| {
            Self::failed(format!("cannot write: {error}"))
                .in_file(path)
                .remedy("check the permissions and the free space, then run the same command again")
        }
    }

    /// For `map_err` on a read of something that the user named.
    pub(crate) fn reading(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| {
            Self::input(format!("cannot read: {error}")).in_file(path).remedy("check the path and its permissions")
        }
    }

    pub(crate) fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.0.path = Some(path.as_ref().to_owned());
        self
    }

    pub(crate) fn on_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn remedy(mut self, remedy: impl fmt::Display) -> Self {
        self.0.remedy = Some(remedy.to_string());
        self
    }

    /// Adds a line to the remedy.
    pub(crate) fn also(self, advice: impl fmt::Display) -> Self {
        let remedy =
            self.0.remedy.as_ref().map_or_else(|| advice.to_string(), |remedy| format!("{remedy}\n        {advice}"));
        self.remedy(remedy)
    }

    /// Fails with every fault at once, so that a user mends them in one pass.
    pub(crate) fn gather(faults: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut faults = faults.into_iter();
        let Some(mut first) = faults.next() else { return Ok(()) };
        first.0.others.extend(faults);
        Err(first)
    }

    /// Why the job stopped.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn cause(&self) -> &str {
        &self.0.cause
    }

    /// The place and the cause, for a list of faults.
    pub(crate) fn one_line(&self) -> String {
        match self.place() {
            Some(place) => format!("{place}: {}", self.0.cause),
            None => self.0.cause.clone(),
        }
    }

    pub(crate) fn place(&self) -> Option<String> {
        let path = self.0.path.as_ref()?.display();
        Some(self.0.line.map_or_else(|| path.to_string(), |line| format!("{path}:{line}")))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;
        let word = if self.0.kind == ErrorKind::Paused { "paused" } else { "error" };
        write!(out, "{word}: {}", self.0.cause)?;
        if let Some(place) = self.place() {
            write!(out, "\n  --> {place}")?;
        }
        if let Some(remedy) = &self.0.remedy {
            write!(out, "\n  help: {remedy}")?;
        }
        for other in self.0.others.iter().take(SHOWN) {
            write!(out, "\n{other}")?;
        }
        match self.0.others.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            hidden => write!(out, "\nand {hidden} more"),
        }
    }
}

impl std::error::Error for Error {}

/// "did you mean `x`?" for a near miss among `known`.
pub(crate) fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // A distance takes the product of both lengths, and either text may be a stranger's.
    const LONGEST: usize = 200;
    let word = (word.len() <= LONGEST).then(|| word.to_lowercase())?;
    let known = known.into_iter().filter(|name| name.len() <= LONGEST);
    let (distance, nearest) = known.map(|name| (strsim::damerau_levenshtein(&word, name), name)).min()?;
    (distance <= 1 + word.len() / 4).then(|| format!("did you mean `{nearest}`?"))
}
