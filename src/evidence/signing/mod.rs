//! Keys, certificates, timestamps and signatures.
//!
//! One key signs twice: the report, and the tag manifest, which covers every other file. Checking a signature gives a
//! `Signatory`, and only `Trust` judges that.

pub(crate) mod authority;
pub(crate) mod cades;
pub(crate) mod certificate;
pub(crate) mod drawn;
mod excerpt;
mod key;
pub(crate) mod pades;
mod pem;
pub(crate) mod signatory;
pub(crate) mod signer;
pub(crate) mod source;
pub(crate) mod statement;
pub(crate) mod timestamp;
mod tokens;
pub(crate) mod trust;
