//! Keeps the bodies in flight within a budget of memory. A large one waits for its turn, and a small one never does.

use std::io;
use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::limits;

const LARGEST: usize = limits::MESSAGE_BYTES as usize;
/// A connection may always hold this much, so that a few slow and large requests cannot hold up the usual ones.
const FREE_BYTES: usize = 128 << 10;
const BUDGET_BYTES: usize = 3 * LARGEST;

/// A request takes from each stage's budget in the same order, so no two wait for each other.
pub struct Budget(Arc<Semaphore>);

/// Gives its share back when the last copy of the bytes is gone.
struct Paid(
    Vec<u8>,
    #[expect(dead_code, reason = "it is held to be dropped")] Option<OwnedSemaphorePermit>,
);

impl AsRef<[u8]> for Paid {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub fn too_large() -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("the body is over the limit of {} MiB", LARGEST >> 20),
    )
}

impl Default for Budget {
    fn default() -> Budget {
        Budget(Arc::new(Semaphore::new(BUDGET_BYTES)))
    }
}

impl Budget {
    async fn share(&self, length: usize) -> io::Result<Option<OwnedSemaphorePermit>> {
        if length > LARGEST {
            return Err(too_large());
        }
        if length <= FREE_BYTES {
            return Ok(None);
        }
        self.0
            .clone()
            .acquire_many_owned(length as u32)
            .await
            .map(Some)
            .map_err(io::Error::other)
    }

    /// Makes a body of a known length once there is room for it.
    pub async fn make(&self, length: usize, make: impl FnOnce() -> Vec<u8>) -> io::Result<Bytes> {
        let share = self.share(length).await?;
        Ok(Bytes::from_owner(Paid(make(), share)))
    }

    pub async fn read(&self, mut body: Incoming) -> io::Result<Bytes> {
        let stated = body
            .size_hint()
            .exact()
            .map(|length| usize::try_from(length).unwrap_or(usize::MAX));
        if stated.is_some_and(|length| length > LARGEST) {
            return Err(too_large());
        }
        let (mut bytes, mut share) = (Vec::new(), None);
        while let Some(frame) = body.frame().await {
            let Ok(data) = frame.map_err(io::Error::other)?.into_data() else {
                continue;
            };
            if bytes.len() + data.len() > LARGEST {
                return Err(too_large());
            }
            // The share follows what arrives, not what is announced.
            if share.is_none() && bytes.len() + data.len() > FREE_BYTES {
                share = self.share(stated.unwrap_or(LARGEST)).await?;
                bytes.reserve_exact(stated.unwrap_or(LARGEST) - bytes.len());
            }
            bytes.extend_from_slice(&data);
        }
        Ok(Bytes::from_owner(Paid(bytes, share)))
    }
}
