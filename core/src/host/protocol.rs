//! The one call protocol of the hosts that pass bytes and not objects. A package ships with its own copy of the core,
//! so nothing here is promised from one version to the next.
//!
//! A call is a frame, a body that is never copied, and room for the reply, which is a frame too. A frame is a head of
//! 32 bytes, then the bytes of all its fields, then each field's length as a `u32`, or all ones if it is absent.
//! Numbers are little-endian, and text is UTF-8.
//!
//! | At | Type | In a call | In a reply |
//! |---|---|---|---|
//! | 0 | `u32` | Which [`Call`] | Which [`Reply`] |
//! | 4 | `u32` | [`flags`] | [`flags`] |
//! | 8 | `u32` | How many fields | The same |
//! | 12 | `u32` | How many bytes they have | The same |
//! | 16 | `u32` | The *ticket* | Its *detail* |
//! | 20 | `u32` | | An event's `key_index`, or a fetch's *most* |
//! | 24 | `f64` | The *time* in Unix seconds | Its *number* |
//!
//! The fields of a *request* are `url`, `method` and `target`, which may each be absent, then the headers' names and
//! values in turn. `target` is the path and query as they were sent; a host that has the query alone puts `?` before it.
//! The fields of an *error* are its kind (`config`, `verification` or `other`), code, code's number and message.
//! The fields of an *answer* are its body, then its headers' names and values in turn. Its status is the detail.
//!
//! # Fetched keys
//!
//! With [`flags::FETCHES`], a call on a request may give [`Reply::Fetch`] or [`Reply::Wait`]. Do what it says, and make
//! the same call again with the reply's detail as the ticket, which at first is 0. The ticket counts the rounds, so they
//! end. The core has only one request fetch a key while the others wait, so a host needs no lock and no table.
//!
//! A host whose copies of the core come and go, or are several, keeps one text for each [`Call::StoreName`].
//! Before and after every such call, and `Fetched`, it passes that text to [`Call::Merge`] and stores what that gives.
//! Under a lock around the three, requests share fetches exactly. Whoever can write to the store can plant a key.

use crate::errors::Result;

macro_rules! calls {
    ($($(#[$doc:meta])* $call:ident = $number:literal,)*) => {
        /// What a host asks. The reply is [`Reply::Done`] unless another is named, or [`Reply::Error`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Call {
            $($(#[$doc])* $call = $number,)*
        }

        impl Call {
            #[inline]
            pub(super) fn from_number(number: u32) -> Result<Self> {
                match number {
                    $($number => Ok(Self::$call),)*
                    _ => Err(super::frame::broken()),
                }
            }
        }
    };
}

calls! {
    /// For `open` alone. Takes the secrets, an absent field, then the options' names and values. Gives as `Facts`.
    /// The option `fetch` is a label for the application's own function: verifiers share keys only under one label.
    OpenVerifier = 0,
    /// The same, but gives the provider's name alone.
    OpenSigner = 1,
    /// On a verifier: takes the time, a request and its body. Gives [`Reply::Event`].
    Verify = 2,
    /// The same, but gives [`Reply::Handle`] or [`Reply::Send`] with no log line.
    Receive = 3,
    /// The same, but gives the explanation's code and message. It wants all headers.
    Explain = 4,
    /// One step of a guard, on the verifier if there is one. Takes the time, the guard's flags, `max_body_bytes` in
    /// decimal or absent, a request with all its headers, and the body so far. Gives any step from [`Reply::Handle`] on.
    Guard = 5,
    /// The same, with Lambda's event in JSON as the body, and no field after `url`. Each answer's body is the
    /// function's result in JSON. The host must raise a [`Reply::Error`].
    Lambda = 6,
    /// Checks a guard's `max_body_bytes`, in decimal or absent, at start-up.
    CheckLimit = 7,
    /// On a verifier: takes an event's id, announced type, flags and body. Gives its key, which may be random.
    EventKey = 8,
    /// The same, but gives its type, which may be absent.
    EventType = 9,
    /// Takes the time, a secret, the headers' names and values, and the body. Gives the detail 1 if it is genuine.
    VerifyWebhook = 10,
    /// On a verifier: takes a challenge, and gives its response.
    Challenge = 11,
    /// On a signer: takes the time, `id`, `url`, `method`, other headers and the body. Gives names and values.
    Sign = 12,
    /// On a verifier, or on none for `VerifyWebhook`. Gives the provider's name and a *sieve* of 32 `u32`s, by which
    /// a host may leave most headers out of `Verify`, `Receive` and `VerifyWebhook`: a name is read only if
    /// `sieve[length % 32] >> (last_byte % 32) & 1`. Then come the *usual* headers' names, if any: where a request has
    /// one line of each, `Verify` needs no other, and takes an absent field and their values in place of the headers.
    /// The detail is 1 if the verifier fetches its keys.
    Facts = 13,
    /// Gives a secret.
    GenerateSecret = 15,
    /// Takes the options' names and values, if any. Gives a signing key and its public key.
    GenerateKeyPair = 16,
    /// Gives every provider's name.
    Providers = 17,
    /// Gives the version, the hash back end, and the message of the type error for a body that is a parsed object.
    About = 18,
    /// Gives every error code, an absent field, and every code of `explain`.
    Codes = 19,
    /// Fails with `invalid_json`, for a host whose own parser has.
    InvalidJson = 20,
    /// Takes the name of an option that a call does not have, and fails for it.
    UnknownOption = 21,
    /// Panics, so that each host's tests can show that it survives.
    Panic = 22,
    /// Takes the three texts of [`once`](super::once()), and gives its answer.
    Once = 23,
    /// Fails with `internal`, for a WebAssembly host: a panic there traps, and leaves no reply.
    Internal = 24,
    /// On a verifier: takes a fetch's ticket, the status in place of the time, the headers' names and values, and the
    /// body. If the request failed, the status is 0 and the body is the client's error as `Kind: message`.
    Fetched = 25,
    /// As `Verify`, but only gets what `Verify` and `Receive` need, for a host that calls those without `FETCHES`.
    LoadKeys = 26,
    /// On a verifier: takes the store's text as the body. Gives the text to store, or an absent field if there is no
    /// change, and as the detail for how many seconds.
    Merge = 27,
    /// On a verifier: takes the body of an event that has [`flags::HAS_PAYLOAD`]. Gives the event, which `json()` parses.
    Payload = 28,
    /// As `Sign`, but gives all of the request: its body, its query, then its headers' names and values.
    SignRequest = 29,
    /// On a verifier: takes a JWS from inside an event as the body. Verifies it, and gives its JSON.
    VerifyNested = 30,
    /// On a verifier: gives the name that a store keeps its text under, which is absent if it fetches nothing.
    StoreName = 31,
    /// As `Sign`, with JSON as the body. Gives a JWS that `VerifyNested` takes.
    SignNested = 32,
}

/// What the core replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// With the fields that the call gives.
    Done = 0,
    /// With an error, whose code's number is the detail too.
    Error = 1,
    /// With the id and the announced type, which may be absent. The number is the signed time, or NaN. The detail is
    /// the position of the call's field that is the id, or 0, which spares a host a new string.
    Event = 2,
    /// Run the handler. As `Event`, then the body if the call was `Lambda`, or an absent field, then the success answer.
    Handle = 3,
    /// Send an answer. With its cause (an error, or four absent fields), its log line or an absent field, and itself.
    /// A line is logged as an error if the flags have [`flags::IS_FAILURE`]. Any other is logged as a warning,
    /// unless there is a cause and the application takes it with `on_refusal`.
    Send = 4,
    /// Read until the stream ends or as many more bytes as the number have come. With the declared length in decimal,
    /// which may be absent.
    Read = 5,
    /// Ask the application for the verifier.
    FindVerifier = 6,
    /// Ask the application for the URL.
    FindUrl = 7,
    /// Make a request and report it with [`Call::Fetched`], even if it fails or the sender is gone. With the method, the
    /// URL, the body or an absent field, and the headers' names and values. Follow no redirect, take no more seconds in
    /// all than the number, and stop reading after *most* bytes. The detail is the ticket.
    Fetch = 8,
    /// Sleep for as many seconds as the number, which is a fraction. The detail is the ticket.
    Wait = 9,
}

/// The bits of a frame's flags.
pub mod flags {
    /// To a guard: the number of a [`Stream`](crate::Stream).
    pub const STREAM: u32 = 0xf;
    /// To a guard: its `explain` option.
    pub const EXPLAINS: u32 = 0x10;
    /// To a guard: the verifier is fixed or has been looked up. With no subject, there is none.
    pub const VERIFIER_KNOWN: u32 = 0x20;
    /// To a guard: the URL is fixed or has been looked up. With no `url`, there is none.
    pub const URL_KNOWN: u32 = 0x40;
    /// To a guard: one of the application's functions threw, and the host has logged what.
    pub const HAS_FAILED: u32 = 0x80;

    /// To `Verify`: the host has no use for the position of the id's field.
    pub const NO_ID_FIELD: u32 = 0x100;
    /// To any call on a request: the host fetches and waits. Without it, a key that is not held is `key_unavailable`.
    pub const FETCHES: u32 = 0x200;

    /// Of an event.
    pub const ID_SIGNED: u32 = 1;
    /// Of an event.
    pub const BODY_SIGNED: u32 = 2;
    /// Of an event: its body is only a signed wrapper, which [`Call::Payload`](super::Call::Payload) opens.
    pub const HAS_PAYLOAD: u32 = 0x10;

    /// Of an answer: the application or its network is at fault, and not the request.
    pub const IS_FAILURE: u32 = 4;
    /// Of an answer: the body is unread, so the connection must close after it.
    pub const CLOSES: u32 = 8;
}
