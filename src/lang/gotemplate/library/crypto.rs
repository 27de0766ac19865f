//! Sprig's checksums, AES encryption and derived passwords.

use std::array;

use aes::Aes256;
use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use data_encoding::{BASE64, HEXLOWER};
use hmac::{Hmac, Mac};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::encoding::decode_base64;
use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{FunctionError, GoValue, RuntimeResult};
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

const BLOCK_BYTES: usize = 16;

type Block = [u8; BLOCK_BYTES];

/// This takes the place of the random initialization vector. The result still decrypts.
const STAND_IN_VECTOR: Block = *b"STAND-IN VECTOR ";

fn digest<'a, D: Digest>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.charge(8)?;
    let digest = D::digest(to_bytes(call.text(0)));
    call.new_string(HEXLOWER.encode(&digest))
}

fn adler32<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    const MODULUS: u32 = 65_521;

    let mut low = 1;
    let mut high = 0;
    for byte in to_bytes(call.text(0)).iter() {
        low = (low + u32::from(*byte)) % MODULUS;
        high = (high + low) % MODULUS;
    }
    call.new_string((high << 16 | low).to_string())
}

/// Charges for encrypting or decrypting the second argument, with the first as the password.
fn new_cipher(call: &Call) -> RuntimeResult<Aes256> {
    call.charge(50 + call.text(1).len())?;

    // Sprig uses the password itself as the key, cut or padded with zeros.
    let mut key = [0; 32];
    for (slot, byte) in key.iter_mut().zip(to_bytes(call.text(0)).iter()) {
        *slot = *byte;
    }
    Ok(Aes256::new(&key.into()))
}

fn xor(left: &Block, right: &Block) -> Block {
    array::from_fn(|index| left[index] ^ right[index])
}

/// Encrypts in CBC mode, and returns the initialization vector and the blocks as base64.
fn encrypt<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    if call.text(1).is_empty() {
        return Ok(GoValue::Str(""));
    }
    call.note_stand_in();
    let cipher = new_cipher(call)?;

    // PKCS #7: there is always some padding, and each of its bytes is its length.
    let mut plaintext = to_bytes(call.text(1)).into_owned();
    let padding = BLOCK_BYTES - plaintext.len() % BLOCK_BYTES;
    plaintext.resize(plaintext.len() + padding, padding as u8);
    let (blocks, _) = plaintext.as_chunks();

    let mut previous = STAND_IN_VECTOR;
    let mut ciphertext = previous.to_vec();
    for block in blocks {
        let mut encrypted = xor(block, &previous).into();
        cipher.encrypt_block(&mut encrypted);
        previous = encrypted.into();
        ciphertext.extend(previous);
    }
    call.new_string(BASE64.encode(&ciphertext))
}

fn decrypt<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    if call.text(1).is_empty() {
        return Ok(GoValue::Str(""));
    }

    let cipher = new_cipher(call)?;
    match decrypt_base64(&cipher, call.text(1)) {
        Some(plaintext) => call.new_string_from_bytes(&plaintext),
        None => Err(call.error(FunctionError::DecryptionFailed)),
    }
}

fn decrypt_base64(cipher: &Aes256, text: &str) -> Option<Vec<u8>> {
    let ciphertext = decode_base64(&to_bytes(text)).ok()?;
    let (blocks, remainder) = ciphertext.as_chunks::<BLOCK_BYTES>();
    if !remainder.is_empty() {
        return None;
    }

    // The first block is the initialization vector.
    let mut plaintext = Vec::new();
    for (previous, block) in blocks.iter().zip(blocks.iter().skip(1)) {
        let mut decrypted = (*block).into();
        cipher.decrypt_block(&mut decrypted);
        plaintext.extend(xor(&decrypted.into(), previous));
    }

    // Sprig trusts the last byte to be the length of the padding, and checks no other.
    let padding = usize::from(*plaintext.last()?);
    plaintext.truncate(plaintext.len().checked_sub(padding)?);
    Some(plaintext)
}

/// Returns the templates for a type of password in the Master Password algorithm.
///
/// Each letter of a template names a [`character_class`].
fn password_templates(password_type: &str) -> Option<&'static [&'static str]> {
    match password_type {
        "maximum" => Some(&["anoxxxxxxxxxxxxxxxxx", "axxxxxxxxxxxxxxxxxno"]),
        "long" => Some(&[
            "CvcvnoCvcvCvcv",
            "CvcvCvcvnoCvcv",
            "CvcvCvcvCvcvno",
            "CvccnoCvcvCvcv",
            "CvccCvcvnoCvcv",
            "CvccCvcvCvcvno",
            "CvcvnoCvccCvcv",
            "CvcvCvccnoCvcv",
            "CvcvCvccCvcvno",
            "CvcvnoCvcvCvcc",
            "CvcvCvcvnoCvcc",
            "CvcvCvcvCvccno",
            "CvccnoCvccCvcv",
            "CvccCvccnoCvcv",
            "CvccCvccCvcvno",
            "CvcvnoCvccCvcc",
            "CvcvCvccnoCvcc",
            "CvcvCvccCvccno",
            "CvccnoCvcvCvcc",
            "CvccCvcvnoCvcc",
            "CvccCvcvCvccno",
        ]),
        "medium" => Some(&["CvcnoCvc", "CvcCvcno"]),
        "short" => Some(&["Cvcn"]),
        "basic" => Some(&["aaanaaan", "aannaaan", "aaannaaa"]),
        "pin" => Some(&["nnnn"]),
        _ => None,
    }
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

/// Derives a site's password with the Master Password algorithm.
fn derive_password<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let counter = call.int(0) as u32;
    let password_type = call.text(1);
    let master_password = call.text(2);
    let user = call.text(3);
    let site = call.text(4);

    // Sprig returns this error as the result.
    let Some(templates) = password_templates(password_type) else {
        return call.new_string(format!("cannot find password template {password_type}"));
    };

    // scrypt is slow by design, so a template may run it only four times.
    call.charge(limits::TEMPLATE_STEPS as usize / 5)?;
    let Some(key) = master_key(master_password, user) else {
        return Err(call.error(FunctionError::KeyDerivationFailed));
    };

    let seed = Hmac::<Sha256>::new(&key.into())
        .chain_update(salt(site))
        .chain_update(counter.to_be_bytes())
        .finalize()
        .into_bytes();

    // The first byte picks the template, and each further byte picks one character.
    let template = templates[usize::from(seed[0]) % templates.len()];
    let mut password = Vec::new();
    for (letter, byte) in template.bytes().zip(&seed[1..]) {
        let class = character_class(letter);
        password.push(class[usize::from(*byte) % class.len()]);
    }
    call.new_string_from_bytes(&password)
}

fn master_key(master_password: &str, user: &str) -> Option<[u8; 64]> {
    let parameters = scrypt::Params::new(15, 8, 2).ok()?;

    let mut key = [0; 64];
    scrypt::scrypt(
        &to_bytes(master_password),
        &salt(user),
        &parameters,
        &mut key,
    )
    .ok()?;
    Some(key)
}

/// Prefixes the name of a user or a site with the algorithm's scope and the name's length.
fn salt(name: &str) -> Vec<u8> {
    let name = to_bytes(name);

    let mut salt = b"com.lyndir.masterpassword".to_vec();
    salt.extend((name.len() as u32).to_be_bytes());
    salt.extend_from_slice(&name);
    salt
}
