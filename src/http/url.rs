//! The address of an extension, as the command line gives it.

use std::fmt;
use std::str::FromStr;

use hyper::Uri;

/// A URL of the form `https://HOST[:PORT][/PATH]`, without a trailing slash.
#[derive(Clone, Debug)]
pub struct Url(String);

/// The reason why a text is not a [`Url`].
#[derive(Debug, thiserror::Error)]
pub enum UrlError {
    #[error("the URL must start with `https://`")]
    NotHttps,
    #[error("the URL must have only a host, a port and a path")]
    ExtraParts,
    #[error("the URL has no valid host")]
    InvalidHost,
    #[error("the URL's port is not a number up to 65535")]
    InvalidPort,
}

impl FromStr for Url {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Url, UrlError> {
        if !text.starts_with("https://") {
            return Err(UrlError::NotHttps);
        }
        if text.contains(['?', '#', '@']) {
            return Err(UrlError::ExtraParts);
        }

        let uri: Uri = text.parse().map_err(|_| UrlError::InvalidHost)?;
        let authority = uri.authority().ok_or(UrlError::InvalidHost)?;
        if authority.host().is_empty() {
            return Err(UrlError::InvalidHost);
        }
        // `Uri` treats a port that it cannot parse as absent, which would send the call to 443.
        let has_port = authority.as_str() != authority.host();
        if has_port && authority.port().is_none() {
            return Err(UrlError::InvalidPort);
        }

        Ok(Url(text.trim_end_matches('/').to_owned()))
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
