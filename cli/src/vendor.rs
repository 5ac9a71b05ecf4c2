//! What the command must know to play the few vendors whose requests are more than any JSON and some headers.

use hookseal::{Answer, SignedHeaders, Verifier};
use serde_json::{Value, json};

use crate::mistake::{Mistake, Result};

const ADYEN_ITEM: &str = "/notificationItems/0/NotificationRequestItem";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vendor {
    Adyen,
    Mailgun,
    Mandrill,
    Other,
}

impl Vendor {
    pub fn named(provider: &str) -> Self {
        match provider {
            "adyen" => Self::Adyen,
            "mailgun" => Self::Mailgun,
            "mandrill" => Self::Mandrill,
            _ => Self::Other,
        }
    }

    pub fn content_type(self) -> &'static str {
        if self == Self::Mandrill { "application/x-www-form-urlencoded" } else { "application/json" }
    }

    /// The least event that its scheme can sign, where any JSON will not do.
    pub fn sample(self, id: &str, timestamp: i64) -> Option<Vec<u8>> {
        let text = match self {
            Self::Adyen => {
                let item = json!({
                    "pspReference": id, "merchantAccountCode": "Test", "merchantReference": "Grüße",
                    "amount": {"value": 1000, "currency": "EUR"}, "eventCode": "AUTHORISATION", "success": "true",
                });
                json!({"live": "false", "notificationItems": [{"NotificationRequestItem": item}]}).to_string()
            }
            Self::Mailgun => {
                json!({"event-data": {"event": "delivered", "id": id, "timestamp": timestamp}}).to_string()
            }
            Self::Mandrill => {
                let events = json!([{"event": "send", "_id": id, "ts": timestamp}]).to_string();
                form_urlencoded::Serializer::new(String::new()).append_pair("mandrill_events", &events).finish()
            }
            Self::Other => return None,
        };
        Some(text.into())
    }

    /// The members that hold its signatures, where those are in the body.
    pub fn signature_members(self) -> &'static [&'static str] {
        match self {
            Self::Adyen => &["hmacSignature"],
            Self::Mailgun => &["signature", "parent-signature"],
            Self::Mandrill | Self::Other => &[],
        }
    }

    /// The headers and body to send, given an event and what the signer made of it.
    pub fn assemble(self, proof: &SignedHeaders, event: &[u8]) -> Result<(SignedHeaders, Vec<u8>)> {
        if self.signature_members().is_empty() {
            return Ok((proof.clone(), event.to_vec()));
        }
        let (parent, name) = if self == Self::Adyen { (ADYEN_ITEM, "additionalData") } else { ("", "signature") };
        let not_an_event =
            || Mistake::new("This provider puts its signature in the body, which must be a JSON object.");
        let mut body: Value = serde_json::from_slice(event).map_err(|_| not_an_event())?;
        let parent = body.pointer_mut(parent).and_then(Value::as_object_mut).ok_or_else(not_an_event)?;
        // An event that was saved from the vendor has an old signature, and Adyen keeps other data beside it.
        let mut members = parent.get(name).and_then(Value::as_object).cloned().unwrap_or_default();
        members.retain(|name, _| self == Self::Adyen && !self.signature_members().contains(&&**name));
        members.extend(proof.iter().map(|(name, value)| ((*name).to_owned(), value.as_str().into())));
        parent.insert(name.to_owned(), members.into());
        Ok((SignedHeaders::new(), body.to_string().into()))
    }

    /// Adyen's event with another amount, which is one of the few fields that it signs.
    pub fn with_signed_field_changed(self, event: &[u8]) -> Option<Vec<u8>> {
        let mut body: Value = serde_json::from_slice(event).ok().filter(|_| self == Self::Adyen)?;
        let value = body.pointer_mut(&format!("{ADYEN_ITEM}/amount/value"))?;
        *value = value.as_i64().unwrap_or_default().wrapping_add(1).into();
        Some(body.to_string().into())
    }
}

/// The answer that acknowledges an event, where the vendor does not take every 2xx.
pub fn wanted_success(verifier: &Verifier) -> Option<Answer> {
    // Slack wants a 200 for commands, but takes any 2xx for the events that this command sends.
    Some(verifier.success()).filter(|answer| answer.status != 204 && verifier.provider() != "slack")
}
