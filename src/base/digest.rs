//! SHA-256, as the lower-case hex that manifests and the ledger use.

use std::io::{self, BufRead, Write};

use ring::digest::{Context, Digest, SHA256, digest};

pub(crate) fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    in_hex(digest(&SHA256, bytes.as_ref()))
}

fn in_hex(digest: Digest) -> String {
    let mut digits = vec![0; 2 * SHA256.output_len()];
    hex::encode_to_slice(digest, &mut digits).expect("there are two digits for each byte");
    String::from_utf8(digits).expect("hex is ASCII")
}

/// Of all that `fill` writes, none of which is kept.
pub(crate) fn sha256_of_written(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<String> {
    struct Hasher(Context);
    impl Write for Hasher {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut hasher = Hasher(Context::new(&SHA256));
    fill(&mut hasher).map(|()| in_hex(hasher.0.finish()))
}

/// The SHA-256 and the length of a stream.
pub(crate) fn measure(reader: &mut dyn BufRead) -> io::Result<(String, u64)> {
    let (mut hasher, mut length) = (Context::new(&SHA256), 0);
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            return Ok((in_hex(hasher.finish()), length));
        }
        hasher.update(chunk);
        let used = chunk.len();
        reader.consume(used);
        length += used as u64;
    }
}

/// Half the SHA-256 of a value's compact JSON, where many are kept and size matters.
pub(crate) fn short_digest(value: &serde_json::Value) -> String {
    sha256_hex(value.to_string())[..32].to_owned()
}
