//! A request as it is posted.

use reqwest::header::HeaderMap;

pub struct Request {
    pub url: String,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// The URL that the endpoint verifies against.
    pub signed_url: String,
}
