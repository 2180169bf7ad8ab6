//! The native functions that `prelude.js` builds CloudFront's modules from.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use aws_lc_rs::digest;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use md5::{Digest, Md5};
use rquickjs::function::Func;
use rquickjs::{Ctx, Function, Object};

use super::{Program, Runtime};

/// Sets up the globals, and returns the function that calls a handler with an event in JSON.
pub fn prepare<'js>(
    ctx: &Ctx<'js>,
    program: &Program,
    logs: &Rc<RefCell<Vec<String>>>,
) -> rquickjs::Result<Function<'js>> {
    let host = Object::new(ctx.clone())?;
    host.set("modern", program.runtime == Runtime::V2)?;
    host.set("now", program.now_ms)?;
    host.set("hash", Func::from(hash))?;
    host.set("encode", Func::from(encode))?;
    host.set("decode", Func::from(decode))?;
    host.set("log", Func::from(logger(Rc::clone(logs))))?;
    if let Some(store) = program.store.clone() {
        let object = Object::new(ctx.clone())?;
        object.set("id", store.id)?;
        object.set("creationDateTime", store.created)?;
        object.set("lastUpdatedDateTime", store.updated)?;
        object.set("keyCount", store.keys.len())?;
        let get = move |key: String| store.keys.get(&key).cloned();
        object.set("get", Func::from(get))?;
        host.set("store", object)?;
    }
    let prelude: Function = ctx.eval(include_str!("prelude.js"))?;
    prelude.call((host,))
}

const LOG_BYTES: usize = 10 * 1024;

fn logger(logs: Rc<RefCell<Vec<String>>>) -> impl Fn(String) {
    let room = Cell::new(LOG_BYTES);
    move |mut line| {
        if room.get() > 0 {
            let cost = line.len().max(1);
            line.truncate(line.floor_char_boundary(room.get()));
            room.set(room.get().saturating_sub(cost));
            logs.borrow_mut().push(line);
        }
    }
}

fn hash(algorithm: String, data: Vec<u8>) -> Option<Vec<u8>> {
    let algorithm = match algorithm.as_str() {
        "md5" => return Some(Md5::digest(data).to_vec()),
        "sha1" => &digest::SHA1_FOR_LEGACY_USE_ONLY,
        "sha256" => &digest::SHA256,
        _ => return None,
    };
    Some(digest::digest(algorithm, &data).as_ref().to_vec())
}

fn encode(bytes: Vec<u8>, encoding: String) -> Option<String> {
    Some(match encoding.as_str() {
        "utf8" | "utf-8" => String::from_utf8_lossy(&bytes).into_owned(),
        "hex" => hex::encode(bytes),
        "base64" => STANDARD.encode(bytes),
        "base64url" => URL_SAFE_NO_PAD.encode(bytes),
        "bytes" => bytes.into_iter().map(char::from).collect(),
        _ => return None,
    })
}

/// As lenient as CloudFront's `Buffer.from`: decoding stops at the first character that does not belong.
fn decode(text: String, encoding: String) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    match encoding.as_str() {
        "utf8" | "utf-8" => Some(text.into_bytes()),
        "bytes" => Some(text.chars().map(|letter| letter as u8).collect()),
        "hex" => {
            let digits = text.bytes().take_while(u8::is_ascii_hexdigit).count();
            hex::decode(&text[..digits - digits % 2]).ok()
        }
        "base64" | "base64url" => {
            let text = text.replace('-', "+").replace('_', "/");
            let belongs = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
            let digits = text.bytes().take_while(belongs).count();
            let whole = digits - usize::from(digits % 4 == 1);
            LENIENT.decode(&text[..whole]).ok()
        }
        _ => None,
    }
}
