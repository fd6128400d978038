//! ML-KEM-768 of the crate `ml-kem`, behind the functions that scheme.toml names.
//!
//! kembench passes buffers of the sizes below, at any alignment. ss may overlap ct, so dec writes
//! it last. A function returns 0, or a key, on success.

use ml_kem::{Decapsulate, DecapsulationKey768, EncapsulationKey768, KeyExport};

type PublicKey = EncapsulationKey768;
type SecretKey = DecapsulationKey768;

const PK_BYTES: usize = 1184;
const SK_BYTES: usize = 64;
const CT_BYTES: usize = 1088;
const SS_BYTES: usize = 32;

#[unsafe(no_mangle)]
pub extern "C" fn wrapper_keypair(
    pk: &mut [u8; PK_BYTES],
    sk: &mut [u8; SK_BYTES],
    coins: &[u8; 64],
) -> i32 {
    let key = SecretKey::from_seed((*coins).into());
    pk.copy_from_slice(&key.encapsulation_key().to_bytes());
    *sk = *coins;
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn wrapper_parse_pk(pk: &[u8; PK_BYTES]) -> Option<Box<PublicKey>> {
    PublicKey::new(pk.into()).ok().map(Box::new)
}

#[unsafe(no_mangle)]
pub extern "C" fn wrapper_enc(
    ct: &mut [u8; CT_BYTES],
    ss: &mut [u8; SS_BYTES],
    key: &PublicKey,
    coins: &[u8; 32],
) -> i32 {
    let (ciphertext, secret) = key.encapsulate_deterministic(coins.into());
    ct.copy_from_slice(&ciphertext);
    ss.copy_from_slice(&secret);
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn wrapper_parse_sk(sk: &[u8; SK_BYTES]) -> Option<Box<SecretKey>> {
    Some(Box::new(SecretKey::from_seed((*sk).into())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrapper_dec(
    ss: *mut [u8; SS_BYTES],
    ct: *const [u8; CT_BYTES],
    key: &SecretKey,
) -> i32 {
    let secret = key.decapsulate(unsafe { &*ct }.into());
    unsafe { *ss = secret.into() };
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn wrapper_free_pk(_key: Box<PublicKey>) {}

#[unsafe(no_mangle)]
pub extern "C" fn wrapper_free_sk(_key: Box<SecretKey>) {}
