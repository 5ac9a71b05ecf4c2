//! Values that flags and the configuration file spell alike.

/// One value, or a list of them.
#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum OneOrMore<T> {
    One(T),
    More(Vec<T>),
}

pub fn one_or_more<'de, T: serde::Deserialize<'de>, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    Ok(match serde::Deserialize::deserialize(input)? {
        OneOrMore::One(value) => vec![value],
        OneOrMore::More(values) => values,
    })
}
