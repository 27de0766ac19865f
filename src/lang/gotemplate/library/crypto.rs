//! Checksums, AES and derived passwords.

use aes::Aes256;
use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use data_encoding::{BASE64, HEXLOWER};
use hmac::{Hmac, Mac};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::encoding::decode_base64;
use crate::lang::gotemplate::runtime::{Call, Datum, Outcome};
use crate::lang::gotemplate::text::to_bytes;
use crate::limits;

functions! { FUNCTIONS:
    ["sha1sum"](String) -> String = digest::<Sha1>;
    ["sha256sum"](String) -> String = digest::<Sha256>;
    ["sha512sum"](String) -> String = digest::<Sha512>;
    ["adler32sum"](String) -> String = adler32;
    ["encryptAES"](String, String) -> String = encrypt;
    ["decryptAES"](String, String) -> String = decrypt;
    ["derivePassword"](Uint32, String, String, String, String) -> String = derive_password;
}

const BLOCK: usize = 16;
/// Takes the place of the random initialisation vector. The result still decrypts.
const STAND_IN_VECTOR: [u8; BLOCK] = *b"STAND-IN VECTOR ";

fn digest<'a, D: Digest>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    call.charge(8)?;
    call.string(HEXLOWER.encode(&D::digest(to_bytes(call.text(0)))))
}

fn adler32<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    const MODULUS: u32 = 65_521;
    let (low, high) = to_bytes(call.text(0))
        .iter()
        .fold((1, 0), |(low, high), byte| {
            let low = (low + u32::from(*byte)) % MODULUS;
            (low, (high + low) % MODULUS)
        });
    call.string((high << 16 | low).to_string())
}

/// The password itself is the key, cut or filled with zeros.
fn cipher(call: &Call) -> Outcome<Aes256> {
    call.charge(50 + call.text(1).len())?;
    let mut key = [0; 32];
    key.iter_mut()
        .zip(to_bytes(call.text(0)).iter())
        .for_each(|(slot, byte)| *slot = *byte);
    Ok(Aes256::new(&key.into()))
}

fn xor(a: &[u8; BLOCK], b: &[u8; BLOCK]) -> [u8; BLOCK] {
    std::array::from_fn(|index| a[index] ^ b[index])
}

fn encrypt<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    if call.text(1).is_empty() {
        return Ok(Datum::Str(""));
    }
    call.note_stand_in();
    let cipher = cipher(call)?;
    let mut plain = to_bytes(call.text(1)).into_owned();
    let padding = BLOCK - plain.len() % BLOCK;
    plain.resize(plain.len() + padding, padding as u8);
    let mut blocks = vec![STAND_IN_VECTOR];
    for (index, block) in plain.as_chunks().0.iter().enumerate() {
        let mut block = xor(block, &blocks[index]).into();
        cipher.encrypt_block(&mut block);
        blocks.push(block.into());
    }
    call.string(BASE64.encode(blocks.as_flattened()))
}

fn decrypt<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    if call.text(1).is_empty() {
        return Ok(Datum::Str(""));
    }
    let cipher = cipher(call)?;
    let damaged = || call.fault("cannot decrypt the text with this password");
    let bytes = decode_base64(&to_bytes(call.text(1))).map_err(|_| damaged())?;
    let (blocks, []) = bytes.as_chunks::<BLOCK>() else {
        return Err(damaged());
    };
    let mut plain = Vec::new();
    for pair in blocks.windows(2) {
        let mut block = pair[1].into();
        cipher.decrypt_block(&mut block);
        plain.extend(xor(&block.into(), &pair[0]));
    }
    let length = plain
        .last()
        .and_then(|padding| plain.len().checked_sub(usize::from(*padding)))
        .ok_or_else(damaged)?;
    call.string_of_bytes(&plain[..length])
}

/// The shapes of each kind of password in the Master Password algorithm. A letter names a class of characters.
fn password_shapes(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        "long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv \
             CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv \
             CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        "medium" => "CvcnoCvc CvcCvcno",
        "short" => "Cvcn",
        "basic" => "aaanaaan aannaaan aaannaaa",
        "pin" => "nnnn",
        _ => return None,
    })
}

fn character_class(letter: u8) -> &'static [u8] {
    match letter {
        b'C' => b"BCDFGHJKLMNPQRSTVWXYZ",
        b'c' => b"bcdfghjklmnpqrstvwxyz",
        b'v' => b"aeiou",
        b'n' => b"0123456789",
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        b'a' => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
        _ => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
    }
}

fn derive_password<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let Some(shapes) = password_shapes(call.text(1)) else {
        return call.string(format!("cannot find password template {}", call.text(1)));
    };
    // scrypt is slow by design: a template may run it four times.
    call.charge(limits::TEMPLATE_STEPS as usize / 5)?;
    let scoped = |text: &str| {
        let bytes = to_bytes(text);
        [
            b"com.lyndir.masterpassword",
            &(bytes.len() as u32).to_be_bytes()[..],
            &bytes,
        ]
        .concat()
    };
    let failed = || call.fault("cannot derive a key");
    let mut key = [0; 64];
    let effort = scrypt::Params::new(15, 8, 2).map_err(|_| failed())?;
    scrypt::scrypt(
        &to_bytes(call.text(2)),
        &scoped(call.text(3)),
        &effort,
        &mut key,
    )
    .map_err(|_| failed())?;
    let site = Hmac::<Sha256>::new(&key.into()).chain_update(scoped(call.text(4)));
    let seed = site
        .chain_update((call.int(0) as u32).to_be_bytes())
        .finalize()
        .into_bytes();
    let shapes: Vec<&str> = shapes.split(' ').collect();
    let classes = shapes[usize::from(seed[0]) % shapes.len()]
        .bytes()
        .map(character_class);
    let password: Vec<u8> = classes
        .zip(&seed[1..])
        .map(|(class, pick)| class[usize::from(*pick) % class.len()])
        .collect();
    call.string_of_bytes(&password)
}
