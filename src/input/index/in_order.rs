//! Works on all threads, and hands the results on in order.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, TryRecvError};

/// How many tasks for each thread may be started before the oldest is done. It bounds the memory.
const TASKS_AHEAD: usize = 4;

/// `tasks` and `take` run on the calling thread, while the others go on working. No thread waits for a whole round.
pub fn map<I: Send, T: Send>(
    tasks: impl Iterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> ControlFlow<()>,
) {
    let (mut tasks, work) = (tasks.fuse(), &work);
    let mut started = VecDeque::new();
    rayon::in_place_scope_fifo(|scope| {
        loop {
            for task in tasks
                .by_ref()
                .take(rayon::current_num_threads() * TASKS_AHEAD - started.len())
            {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| drop(sender.send(work(task))));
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

/// Meanwhile this thread does the tasks that no other has taken. `None` if the task has panicked.
fn wait_for<T>(result: Receiver<T>) -> Option<T> {
    loop {
        match result.try_recv() {
            Err(TryRecvError::Empty) if rayon::yield_local() == Some(rayon::Yield::Executed) => {}
            Err(_) => return result.recv().ok(),
            Ok(result) => return Some(result),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    #[test]
    fn results_come_in_order_and_few_tasks_are_started_past_a_break() {
        for threads in [1, 2, 7] {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let (mut taken, mut started) = (Vec::new(), 0);
            let work = |number: u64| {
                (0..number % 7 * 1000)
                    .map(std::hint::black_box)
                    .fold(number, |first, _| first)
            };
            let take = |number| {
                taken.push(number);
                if number == 299 {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            pool.install(|| super::map((0..).inspect(|_| started += 1), work, take));
            assert_eq!(taken, Vec::from_iter(0..300));
            assert_eq!(started, 299 + threads * super::TASKS_AHEAD);
        }
    }
}
