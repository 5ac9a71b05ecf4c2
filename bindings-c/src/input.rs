//! From C's pointers to Rust's references, without copying.

use std::ffi::c_char;
use std::slice;

use hookseal_core::{Error, host};

/// A header or an option.
#[repr(C)]
pub struct hookseal_pair {
    pub name: *const c_char,
    pub name_len: usize,
    pub value: *const c_char,
    pub value_len: usize,
}

/// Names and values that have been checked to be readable.
pub(crate) trait Pairs<'a>: Iterator<Item = (&'a [u8], &'a [u8])> + Clone {}

impl<'a, T: Iterator<Item = (&'a [u8], &'a [u8])> + Clone> Pairs<'a> for T {}

#[inline]
unsafe fn items<'a, T>(start: *const T, count: usize) -> Result<&'a [T], Error> {
    match count {
        0 => Ok(&[]),
        // A length that no object can have is most likely a negative one.
        _ if start.is_null() || count > isize::MAX as usize / size_of::<T>() => Err(host::invalid_argument()),
        _ => Ok(unsafe { slice::from_raw_parts(start, count) }),
    }
}

#[inline]
pub(crate) unsafe fn bytes<'a>(start: *const c_char, length: usize) -> Result<&'a [u8], Error> {
    unsafe { items(start.cast(), length) }
}

pub(crate) fn text(bytes: &[u8]) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(|_| host::invalid_argument())
}

#[inline]
pub(crate) unsafe fn handle<'a, T>(pointer: *const T) -> Result<&'a T, Error> {
    unsafe { pointer.as_ref() }.ok_or_else(host::invalid_argument)
}

pub(crate) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        drop(unsafe { Box::from_raw(handle) });
    }
}

#[inline]
pub(crate) unsafe fn listed<'a>(start: *const hookseal_pair, count: usize) -> Result<impl Pairs<'a>, Error> {
    let read = |pair: &hookseal_pair| unsafe {
        Ok::<_, Error>((bytes(pair.name, pair.name_len)?, bytes(pair.value, pair.value_len)?))
    };
    let pairs: &'a [hookseal_pair] = unsafe { items(start, count)? };
    pairs.iter().try_for_each(|pair| read(pair).map(drop))?;
    Ok(pairs.iter().flat_map(read))
}

#[inline]
pub(crate) unsafe fn packed<'a>(start: *const c_char, length: usize) -> Result<impl Pairs<'a>, Error> {
    let mut block = unsafe { bytes(start, length)? };
    let mut unchecked = block;
    while !unchecked.is_empty() {
        take_pair(&mut unchecked).ok_or_else(host::invalid_argument)?;
    }
    Ok(std::iter::from_fn(move || take_pair(&mut block)))
}

#[inline]
fn take_pair<'a>(block: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let (name_length, rest) = block.split_first_chunk()?;
    let (value_length, rest) = rest.split_first_chunk()?;
    let (name, rest) = rest.split_at_checked(u32::from_le_bytes(*name_length) as usize)?;
    let (value, rest) = rest.split_at_checked(u32::from_le_bytes(*value_length) as usize)?;
    *block = rest;
    Some((name, value))
}
