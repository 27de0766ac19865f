//! Limits the memory that the bodies in flight take.
//!
//! A large body waits until there is room for it. A small body never waits.

use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Incoming};
use tokio::sync::{AcquireError, OwnedSemaphorePermit, Semaphore};

use crate::limits;

const MAX_BODY_BYTES: usize = limits::MESSAGE_BYTES as usize;
/// A body up to this size is outside the budget, so that a few slow and large requests cannot hold
/// up the usual ones.
const MAX_SMALL_BODY_BYTES: usize = 128 << 10;
const BUDGET_BYTES: usize = 3 * MAX_BODY_BYTES;

/// The reason why a body could not be held in memory.
#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("the body exceeds the limit of {} MiB", MAX_BODY_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Read(#[from] hyper::Error),
    #[error("{0}")]
    BudgetClosed(#[from] AcquireError),
}

/// The memory for the large bodies of one stage: requests, filtered requests or answers.
///
/// Every call passes the stages in that order, so two calls never wait for each other.
pub struct MemoryBudget {
    free_bytes: Arc<Semaphore>,
}

/// A body with its share of a budget. The share is returned when the last reference is dropped.
struct ReservedBody {
    bytes: Vec<u8>,
    _share: Option<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for ReservedBody {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Default for MemoryBudget {
    fn default() -> MemoryBudget {
        MemoryBudget {
            free_bytes: Arc::new(Semaphore::new(BUDGET_BYTES)),
        }
    }
}

impl MemoryBudget {
    /// Waits until there is room for a body of a known length, and then builds it.
    pub async fn allocate(
        &self,
        length: usize,
        build: impl FnOnce() -> Vec<u8>,
    ) -> Result<Bytes, BodyError> {
        let share = self.reserve(length).await?;
        Ok(Bytes::from_owner(ReservedBody {
            bytes: build(),
            _share: share,
        }))
    }

    /// Reads a whole body from a connection.
    pub async fn read(&self, mut body: Incoming) -> Result<Bytes, BodyError> {
        // A body without a `Content-Length` may turn out to have the largest size allowed.
        let max_length = match body.size_hint().exact() {
            Some(length) => usize::try_from(length).unwrap_or(usize::MAX),
            None => MAX_BODY_BYTES,
        };
        if max_length > MAX_BODY_BYTES {
            return Err(BodyError::TooLarge);
        }

        let mut bytes = Vec::new();
        let mut share = None;
        while let Some(frame) = body.frame().await {
            let Ok(data) = frame?.into_data() else {
                // The frame holds trailers.
                continue;
            };
            let length = bytes.len() + data.len();
            if length > MAX_BODY_BYTES {
                return Err(BodyError::TooLarge);
            }

            // The share is taken only once the data arrives, so announcing a size blocks nobody.
            if share.is_none() && length > MAX_SMALL_BODY_BYTES {
                share = self.reserve(max_length).await?;
                bytes.reserve_exact(max_length.saturating_sub(bytes.len()));
            }
            bytes.extend_from_slice(&data);
        }

        Ok(Bytes::from_owner(ReservedBody {
            bytes,
            _share: share,
        }))
    }

    /// Waits for a share of the budget. A small body needs none.
    async fn reserve(&self, length: usize) -> Result<Option<OwnedSemaphorePermit>, BodyError> {
        if length > MAX_BODY_BYTES {
            return Err(BodyError::TooLarge);
        }
        if length <= MAX_SMALL_BODY_BYTES {
            return Ok(None);
        }
        let free_bytes = Arc::clone(&self.free_bytes);
        Ok(Some(free_bytes.acquire_many_owned(length as u32).await?))
    }
}
