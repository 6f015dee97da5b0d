//! Changes a copy of a package, as a stranger could or as the holder of its key could.

use std::fs;

use p256::ecdsa::signature::Signer;
use p256::ecdsa::{Signature, SigningKey};
use p256::pkcs8::DecodePrivateKey;
use serde_json::Value;

use super::package::Package;
use super::scratch::{Ended, Scratch};
use super::{files, read, sha256};

pub const LEDGER: &str = "data/ledger.jsonl";

pub struct Forgery {
    scratch: Scratch,
    key: SigningKey,
}

impl Forgery {
    /// Copies the package and the key of a scratch folder.
    pub fn of(original: &Scratch) -> Self {
        let key = SigningKey::from_pkcs8_pem(&read(original.path("keys/signer.key"))).unwrap();
        let forgery = Self { scratch: Scratch::empty(), key };
        files(&original.package().folder).iter().for_each(|(name, bytes)| forgery.write(name, bytes));
        forgery
    }

    pub fn package(&self) -> Package {
        self.scratch.package()
    }

    pub fn verify(&self) -> Ended {
        self.package().verify()
    }

    pub fn checks(&self) -> Ended {
        self.package().checks(&[])
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        self.scratch.write(&format!("package/{name}"), bytes);
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.package().path(name)).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Vec<u8>)) -> &Self {
        let before = fs::read(self.package().path(name)).unwrap();
        let mut bytes = before.clone();
        change(&mut bytes);
        assert!(bytes != before, "the edit left {name} as it was");
        self.write(name, bytes);
        self
    }

    /// Replaces the first occurrence.
    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) -> &Self {
        self.edit(name, |bytes| *bytes = str::from_utf8(bytes).unwrap().replacen(old, new, 1).into())
    }

    #[track_caller]
    pub fn edit_json(&self, name: &str, change: impl FnOnce(&mut Value)) -> &Self {
        self.edit(name, |bytes| {
            let mut value = serde_json::from_slice(bytes).unwrap();
            change(&mut value);
            *bytes = format!("{value:#}\n").into();
        })
    }

    #[track_caller]
    pub fn edit_entries(&self, change: impl FnOnce(&mut Vec<Value>)) -> &Self {
        let mut entries = self.package().ledger();
        change(&mut entries);
        self.edit(LEDGER, |bytes| *bytes = entries.iter().map(|entry| format!("{entry}\n")).collect::<String>().into())
    }

    /// Numbers and links the entries again, so that the chain is whole.
    #[track_caller]
    pub fn rechain(&self) -> &Self {
        self.edit_entries(|entries| {
            let old: Vec<Value> = entries.iter().map(|entry| entry["seq"].clone()).collect();
            let mut prev = "0".repeat(64);
            for (seq, entry) in entries.iter_mut().enumerate() {
                let parents = super::items(&entry["parents"]).iter();
                entry["parents"] = parents.filter_map(|parent| old.iter().position(|seq| seq == parent)).collect();
                (entry["seq"], entry["prev"]) = (seq.into(), prev.into());
                prev = sha256(entry.to_string());
            }
        })
    }

    /// Hashes every file again, and signs with the package's own key.
    pub fn reseal(&self) -> &Self {
        let package = self.package();
        let payload = files(&package.path("data"));
        let listed = payload.iter().map(|(name, _)| self.line_for(&format!("data/{name}")));
        self.write("manifest-sha256.txt", listed.collect::<String>());
        let octets: usize = payload.iter().map(|(_, bytes)| bytes.len()).sum();
        let info = read(package.path("bag-info.txt"));
        let oxum = info.lines().find(|line| line.starts_with("Payload-Oxum")).unwrap();
        self.write("bag-info.txt", info.replace(oxum, &format!("Payload-Oxum: {octets}.{}", payload.len())));
        self.sign()
    }

    /// Signs the manifest as it is.
    pub fn sign(&self) -> &Self {
        let tags = ["bag-info.txt", "bagit.txt", "manifest-sha256.txt"].map(|name| self.line_for(name)).concat();
        let signature: Signature = self.key.sign(tags.as_bytes());
        self.write("tagmanifest-sha256.txt", tags);
        self.write("signatures/tagmanifest.sig", signature.normalize_s().to_der());
        self
    }

    fn line_for(&self, name: &str) -> String {
        format!("{}  {name}\n", sha256(fs::read(self.package().path(name)).unwrap()))
    }
}
