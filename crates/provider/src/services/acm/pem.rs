//! Certificates and keys out of PEM files. ACM takes only the bare blocks, and a file often has more: a byte-order
//! mark, indents, OpenSSL's attributes, or the key and the whole chain together.
//!
//! Each error completes a sentence about the argument, and quotes nothing of it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use engine::spelling::without_bom;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

const LINE: usize = 64;

/// At least one.
pub fn certificates(text: &str) -> Result<Vec<String>, &'static str> {
    let text = unindented(text);
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
    match all {
        Ok(all) if all.is_empty() => Err(
            "holds no -----BEGIN CERTIFICATE----- block. Give the content of a PEM file, as with file(\"certificate.pem\")",
        ),
        Ok(all) => Ok(all.iter().map(|der| block("CERTIFICATE", der)).collect()),
        Err(_) => Err("has a PEM block that is damaged or cut short. Copy the file again"),
    }
}

pub fn key(text: &str) -> Result<String, &'static str> {
    if text.contains("BEGIN ENCRYPTED PRIVATE KEY") || text.contains("4,ENCRYPTED") {
        return Err(
            "is encrypted, which ACM does not take. Decrypt it, as with `openssl pkey -in key.pem`",
        );
    }
    let key = PrivateKeyDer::from_pem_slice(unindented(text).as_bytes()).map_err(|_| {
        "holds no whole -----BEGIN PRIVATE KEY----- block. Give the content of a PEM file, as with file(\"key.pem\")"
    })?;
    let label = match key {
        PrivateKeyDer::Pkcs1(_) => "RSA PRIVATE KEY",
        PrivateKeyDer::Sec1(_) => "EC PRIVATE KEY",
        _ => "PRIVATE KEY",
    };
    Ok(block(label, key.secret_der()))
}

pub fn certificates_spelling(text: &str) -> String {
    certificates(text).map_or_else(|_| text.to_owned(), |all| all.concat())
}

pub fn key_spelling(text: &str) -> String {
    key(text).unwrap_or_else(|_| text.to_owned())
}

/// Files that were joined may each have a byte-order mark, and may lack their last newline.
fn unindented(text: &str) -> String {
    let text = text.replace("----------", "-----\n-----");
    let lines = text.lines().map(|line| without_bom(line.trim()).trim());
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn block(label: &str, der: &[u8]) -> String {
    let lines = der
        .chunks(LINE / 4 * 3)
        .map(|it| STANDARD.encode(it) + "\n");
    let lines = String::from_iter(lines);
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_as_people_save_it_reads_as_a_clean_one() {
        let (leaf, root) = (
            block("CERTIFICATE", &[1; 100]),
            block("CERTIFICATE", &[2; 48]),
        );
        let secret = block("EC PRIVATE KEY", &[3; 70]);
        let parameters = block("EC PARAMETERS", &[4; 10]);
        let clean = [&parameters, &secret, &leaf, &root].map(String::as_str);
        for saved in [
            clean.concat(),
            clean.concat().replace('\n', "\r\n"),
            clean.concat().replace('\n', " \n\t  "),
            clean.map(|it| format!("\u{feff}{it}")).concat(),
            clean.map(str::trim_end).concat(),
            clean.join("Bag Attributes\n    friendlyName: é\nsubject=CN = a\n\n"),
        ] {
            assert_eq!(certificates(&saved), Ok(vec![leaf.clone(), root.clone()]));
            assert_eq!(key(&saved).as_ref(), Ok(&secret));
        }
    }

    #[test]
    fn what_is_wrong_with_a_file_is_named() {
        let leaf = block("CERTIFICATE", &[1; 100]);
        let locked = block("ENCRYPTED PRIVATE KEY", &[1; 100]);
        for (error, says) in [
            (certificates("certificate.pem").unwrap_err(), "holds no"),
            (certificates(&leaf[..90]).unwrap_err(), "cut short"),
            (key(&leaf).unwrap_err(), "holds no"),
            (key(&locked).unwrap_err(), "encrypted"),
        ] {
            assert!(error.contains(says), "{error}");
        }
    }
}
