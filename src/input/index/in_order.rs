//! Runs tasks on all threads, and hands on their results in the order of the tasks.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use rayon::Yield;

/// How many tasks for each thread can be started before the oldest is done. This bounds the memory.
const TASKS_AHEAD: usize = 4;

/// Calls `work` with each task, and `take` with each result until it returns `Break`.
///
/// `tasks` and `take` run on the calling thread while the other threads go on working, so no thread
/// waits for a whole round of tasks to end.
pub fn map<I: Send, T: Send>(
    tasks: impl Iterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> ControlFlow<()>,
) {
    let mut tasks = tasks.fuse();
    let work = &work;
    let max_started = rayon::current_num_threads() * TASKS_AHEAD;
    let mut started = VecDeque::new();

    rayon::in_place_scope_fifo(|scope| {
        loop {
            while started.len() < max_started
                && let Some(task) = tasks.next()
            {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| {
                    // After a `Break`, nobody is waiting for the result.
                    let _ = sender.send(work(task));
                });
                started.push_back(receiver);
            }

            let Some(result) = started.pop_front().and_then(wait_for) else {
                break;
            };
            if take(result).is_break() {
                break;
            }
        }
    });
}

/// Waits for the result of a task. Returns `None` if the task has panicked.
fn wait_for<T>(receiver: Receiver<T>) -> Option<T> {
    loop {
        match receiver.try_recv() {
            Ok(result) => return Some(result),
            Err(TryRecvError::Disconnected) => return None,
            Err(TryRecvError::Empty) => {
                // Instead of blocking, this thread runs the tasks that no other has taken.
                if rayon::yield_local() != Some(Yield::Executed) {
                    return receiver.recv().ok();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use rayon::ThreadPoolBuilder;

    use super::*;

    /// Returns its argument, after a time that varies with it.
    fn uneven_work(number: u64) -> u64 {
        for step in 0..number % 7 * 1000 {
            black_box(step);
        }
        number
    }

    #[test]
    fn results_come_in_order_and_few_tasks_are_started_past_a_break() {
        for threads in [1, 2, 7] {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build();
            let mut taken = Vec::new();
            let mut started = 0;
            let tasks = (0..).inspect(|_| started += 1);
            let take = |number| {
                taken.push(number);
                if number == 299 {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };

            pool.unwrap().install(|| map(tasks, uneven_work, take));
            assert_eq!(taken, Vec::from_iter(0..300));
            assert_eq!(started, 299 + threads * TASKS_AHEAD);
        }
    }
}
