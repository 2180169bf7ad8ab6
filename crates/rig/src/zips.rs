//! Function code for scenarios.

use std::io::{Cursor, Write};

use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

/// A zip of `(name, content)` pairs. The same files give the same bytes.
pub fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    pack(files, CompressionMethod::Stored)
}

/// For files that are too big to upload as they are.
pub fn deflated_zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    pack(files, CompressionMethod::Deflated)
}

fn pack(files: &[(&str, impl AsRef<[u8]>)], method: CompressionMethod) -> Vec<u8> {
    let options = SimpleFileOptions::default()
        .compression_method(method)
        .last_modified_time(DateTime::default())
        .unix_permissions(0o644);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive
            .start_file(*name, options)
            .expect("file names differ");
        archive
            .write_all(content.as_ref())
            .expect("memory takes every write");
    }
    archive
        .finish()
        .expect("memory takes every write")
        .into_inner()
}

/// In hex.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Node.js code that sets `X-Mark: <mark>` on a CloudFront response, and answers any other event
/// with `{ mark, event }`.
pub fn stamping_handler(mark: &str) -> String {
    let mark = serde_json::Value::from(mark);
    format!(
        "exports.handler = async (event) => {{
  const response = event?.Records?.[0]?.cf?.response;
  if (!response) return {{ mark: {mark}, event }};
  response.headers['x-mark'] = [{{ key: 'X-Mark', value: {mark} }}];
  return response;
}};
"
    )
}
