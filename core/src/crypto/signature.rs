//! The signatures that a request offers, and their comparison in constant time.

use std::ops::{BitAnd, BitOr};

use arrayvec::ArrayVec;
use subtle::{Choice, ConstantTimeEq};

use super::encoding::Encoding;

/// ECDSA's 72 bytes of DER are the most, rounded up to whole words.
const MAX_BYTES: usize = 80;
/// The most entries that any scheme lets a request have.
pub(crate) const MOST_ENTRIES: usize = 100;

pub(crate) type Offered = ArrayVec<Signature, MOST_ENTRIES>;

pub(crate) struct Signature {
    /// Zeros follow the first `length`.
    bytes: [u8; MAX_BYTES],
    length: usize,
}

impl Signature {
    /// Nothing for a broken or empty one.
    #[inline]
    pub(crate) fn decode(text: &[u8], encoding: Encoding) -> Option<Self> {
        let mut bytes = [0; MAX_BYTES];
        let length = encoding.decode(text, &mut bytes).filter(|&length| length > 0)?;
        // A decoder may use the rest as scratch space.
        bytes[length..].fill(0);
        Some(Self { bytes, length })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// Whether any offered signature is the expected one, in time that depends on the bytes of neither.
#[inline]
pub(crate) fn any_equals<const N: usize>(offered: &[Signature], expected: &[u8; N]) -> bool {
    let mut padded = [0; MAX_BYTES];
    padded[..N].copy_from_slice(expected);
    // `subtle` pays for a barrier on each element, so it is given words rather than bytes.
    let word = |bytes: &[u8; MAX_BYTES], index: usize| u128::from_ne_bytes(bytes.as_chunks().0[index]);
    let equals = |offer: &Signature| {
        (0..N.div_ceil(16)).map(|index| word(&offer.bytes, index).ct_eq(&word(&padded, index))).reduce(Choice::bitand)
    };
    offered.iter().filter(|offer| offer.length == N).filter_map(equals).reduce(Choice::bitor).is_some_and(bool::from)
}

/// Whether two secret texts are the same. It gives away their lengths alone.
pub(crate) fn same_secret(given: &[u8], known: &[u8]) -> bool {
    given.ct_eq(known).into()
}
