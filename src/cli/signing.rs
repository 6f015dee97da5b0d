//! The options of every command that signs.

use std::path::{Path, PathBuf};

use clap::Args;

use super::terminal::{Terminal, quoted};
use crate::base::error::{Error, Result};
use crate::base::private;
use crate::evidence::signing::authority::Authority;
use crate::evidence::signing::signer::Signer;
use crate::evidence::signing::source::{Source, Variable};
use crate::evidence::signing::trust::Trust;

/// Longer than any path that people use, and shorter than any PKCS#12 file in base64.
const LONGEST_PATH: usize = 1000;

// A key starts with hyphens. If one is pasted in place of its name, clap must not refuse it, since it would print it.
#[derive(Args)]
#[command(next_help_heading = "Signing")]
pub(super) struct Signing {
    /// The signing key, P-256 or RSA, in PEM or PKCS#12 [default: one that is made and kept for this user, unless CI is set]
    #[arg(long, value_name = "FILE", group = "signing_key", allow_hyphen_values = true)]
    key: Option<PathBuf>,
    /// The variable that holds the key: PEM, or PKCS#12 in base64
    #[arg(long, value_name = "NAME", group = "signing_key", allow_hyphen_values = true)]
    key_env: Option<String>,
    /// The key's certificate, with its chain [default: those that come with the key]
    #[arg(long, value_name = "FILE", requires = "signing_key")]
    cert: Option<PathBuf>,
    /// The variable that holds the certificate
    #[arg(long, value_name = "NAME", requires = "signing_key", conflicts_with = "cert")]
    cert_env: Option<String>,
    /// The variable that holds the key's password
    #[arg(long, value_name = "NAME", requires = "signing_key", allow_hyphen_values = true)]
    password_env: Option<String>,
    /// An RFC 3161 authority, to timestamp every signature
    #[arg(long, value_name = "URL")]
    tsa: Option<String>,
}

impl Signing {
    /// The signer that the options name, or else this user's own, which is made if need be.
    pub(super) fn signer(&self, terminal: Terminal) -> Result<Signer> {
        self.given()?.map_or_else(|| Ok(users_signer(terminal)?.stamped_by(self.authority()?)), Ok)
    }

    /// Checks every option, and writes nothing.
    pub(super) fn given(&self) -> Result<Option<Signer>> {
        let authority = self.authority()?;
        let Some(key) = source(&self.key, &self.key_env, "--key-env")? else { return Ok(None) };
        self.key.iter().for_each(|file| private::note(file));
        private::noted().variables.extend(self.key_env.iter().chain(&self.password_env).cloned());
        let certificates = source(&self.cert, &self.cert_env, "--cert-env")?;
        let password = self.password_env.as_deref().map(|name| Variable::read(name, "--password-env")).transpose()?;
        Ok(Some(Signer::read(&key, certificates.as_ref(), password.as_ref())?.stamped_by(authority)))
    }

    /// A file with the signer's certificate that `verify --trust` can read. A pipe cannot be read twice.
    pub(super) fn certificate(&self) -> Option<PathBuf> {
        let file = match self.key.is_some() || self.key_env.is_some() {
            true => self.cert.clone()?,
            false => users_folder()?.join(Signer::CERTIFICATE_FILE),
        };
        (file.is_file() && Trust::open(&file).is_ok()).then_some(file)
    }

    fn authority(&self) -> Result<Option<Authority>> {
        self.tsa.as_deref().map(Authority::at).transpose()
    }
}

/// The line with the command that verifies a package. Without `--trust`, anybody's signature would pass.
pub(super) fn to_check(package: &Path, certificate: Option<&Path>) -> String {
    let certificate = certificate.map_or_else(|| "SIGNER.crt".to_owned(), quoted);
    format!("To check it  huntproof verify {} --trust {certificate}", quoted(package))
}

fn users_folder() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("huntproof"))
}

fn source(file: &Option<PathBuf>, variable: &Option<String>, option: &str) -> Result<Option<Source>> {
    let Some(path) = file else {
        return variable.as_deref().map(|name| Variable::read(name, option).map(Source::Variable)).transpose();
    };
    let text = path.to_string_lossy();
    if text.contains("-----BEGIN") || text.len() > LONGEST_PATH {
        return Err(Error::input("a file's contents were given in place of its name")
            .remedy(format!("name the file, or name a variable with {option}")));
    }
    Ok(Some(Source::File(path.clone())))
}

/// A key made on a CI machine would be lost with it, and then nobody could tell who signed.
fn users_signer(terminal: Terminal) -> Result<Signer> {
    let remedy = "make a key with `huntproof keygen`, and give it with --key and --cert, or --key-env and --cert-env";
    if std::env::var_os("CI").is_some_and(|value| !value.is_empty()) {
        return Err(Error::input("CI is set, so no signing key is made or assumed").remedy(remedy));
    }
    let folder =
        users_folder().ok_or_else(|| Error::input("this user has no folder to keep a key in").remedy(remedy))?;
    let (key, certificate) = (folder.join(Signer::KEY_FILE), folder.join(Signer::CERTIFICATE_FILE));
    if !key.exists() {
        Signer::generate("huntproof user key")?.save(&folder)?;
        terminal.tell(format!("Made a signing key for this user, in {}.", folder.display()));
    }
    Signer::load(&key, &certificate)
}
