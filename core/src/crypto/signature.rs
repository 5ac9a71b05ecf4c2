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
    bytes: [u8; MAX_BYTES],
    length: usize,
}

impl Signature {
    const EMPTY: Self = Self { bytes: [0; MAX_BYTES], length: 0 };

    /// Nothing for a broken or empty one.
    pub(crate) fn decode(text: &[u8], encoding: Encoding) -> Option<Self> {
        let mut signature = Self::EMPTY;
        signature.read(text, encoding).then_some(signature)
    }

    /// The same, in place, since WebAssembly pays for each move.
    #[inline]
    pub(crate) fn add_to(offered: &mut Offered, text: &[u8], encoding: Encoding) {
        offered.push(Self::EMPTY);
        if !offered.last_mut().is_some_and(|signature| signature.read(text, encoding)) {
            offered.pop();
        }
    }

    #[inline]
    fn read(&mut self, text: &[u8], encoding: Encoding) -> bool {
        self.length = encoding.decode(text, &mut self.bytes).unwrap_or(0);
        self.length > 0
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// Whether any offered signature is the expected one, in time that depends on the bytes of neither.
#[inline]
pub(crate) fn any_equals<const N: usize>(offered: &[Signature], expected: &[u8; N]) -> bool {
    // `subtle` pays for a barrier on each element, so it is given words rather than bytes. The last two may overlap.
    let word = |bytes: &[u8], index: usize| {
        u128::from_ne_bytes(*bytes[(index * 16).min(N - 16)..].first_chunk().expect("a tag has 16 bytes or more"))
    };
    let equals = |offer: &Signature| {
        (0..N.div_ceil(16)).map(|index| word(&offer.bytes, index).ct_eq(&word(expected, index))).reduce(Choice::bitand)
    };
    offered.iter().filter(|offer| offer.length == N).filter_map(equals).reduce(Choice::bitor).is_some_and(bool::from)
}

/// Whether two secret texts are the same. It gives away their lengths alone.
pub(crate) fn same_secret(given: &[u8], known: &[u8]) -> bool {
    given.ct_eq(known).into()
}
