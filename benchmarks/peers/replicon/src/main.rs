//! Replication by bevy_replicon. Usage: replicon-peer SCRIPT [--split] [--check]

mod allocator;
mod apps;
mod components;
mod interest;
mod script;

use std::{collections::VecDeque, path::Path, process::ExitCode};

use bevy::ecs::entity::EntityHashMap;
use bevy_replicon::shared::backend::channels::{ClientChannel, ServerChannel};

use apps::{Client, Message, Server};
use components::Layout;
use script::Script;

/// Whole ticks between a message and the one that knows of its acknowledgement.
const LATENESS: usize = 3;

fn cpu_ms() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}

/// What a real client answers, as --check confirms: bytes 1 and 2 of each mutation message.
fn acknowledge(inbox: &[Message]) -> Option<Message> {
    let mutations =
        inbox.iter().filter(|(channel, _)| *channel == ServerChannel::Mutations as usize);
    let indices: Vec<u8> = mutations.flat_map(|(_, bytes)| [bytes[1], bytes[2]]).collect();
    (!indices.is_empty()).then(|| (ClientChannel::MutationAcks.into(), indices.into()))
}

fn measure(path: &Path, layout: Layout, check: bool) -> Result<String, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut script = Script::new(&bytes);
    let mut server = Server::new(&script, layout);
    server.play(&mut script);
    let numbers: EntityHashMap<usize> = server.connections.iter().copied().zip(0..).collect();
    let decoding = if check { script.clients } else { 0 };
    let mut clients: Vec<_> = (0..decoding).map(|_| Client::new(layout)).collect();
    let mut in_flight = VecDeque::from(vec![Vec::new(); LATENESS]);
    let (mut times, mut sent, mut largest, mut seen) = (Vec::new(), 0, 0, 0);

    let all_ticks = script.warm_up_ticks + script.ticks;
    for tick in 0..all_ticks {
        server.play(&mut script);
        let start = cpu_ms();
        server.replicate(&script, tick);
        let elapsed = cpu_ms() - start;

        let mut inboxes = vec![Vec::new(); script.clients];
        for (connection, channel, bytes) in server.messages().drain_sent() {
            inboxes[numbers[&connection]].push((channel, bytes));
        }
        if tick >= script.warm_up_ticks {
            times.push(elapsed);
            for (_, bytes) in inboxes.iter().flatten() {
                sent += bytes.len();
                largest = bytes.len().max(largest);
            }
            seen += server.interest.views.iter().map(Vec::len).sum::<usize>();
        }

        let answers: Vec<_> = inboxes.iter().map(|inbox| acknowledge(inbox)).collect();
        for (number, client) in clients.iter_mut().enumerate() {
            let fault = if client.receive(&inboxes[number]) == answers[number].as_slice() {
                client.difference(&script, number, &server.entities)
            } else {
                Some("acknowledges otherwise than a measured run does")
            };
            if let Some(fault) = fault {
                return Err(format!("check failed: tick {}: client {number} {fault}", tick + 1));
            }
        }
        in_flight.push_back(answers);
        for (number, answer) in in_flight.pop_front().into_iter().flatten().enumerate() {
            if let Some((channel, bytes)) = answer {
                let connection = server.connections[number];
                server.messages().insert_received(connection, channel, bytes);
            }
        }
    }

    if check {
        eprintln!("check passed: {} clients, {all_ticks} ticks", script.clients);
    }
    times.sort_by(f64::total_cmp);
    let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
    let mean = |total: usize| total as f64 / (script.ticks * script.clients) as f64;
    Ok(format!(
        "{{\"peer\":\"{}\",\"workload\":\"{}\",\"replicate_ms\":{:.3},\"replicate_p99_ms\":{:.3},\
         \"bytes_per_client\":{:.1},\"largest_datagram\":{largest},\"entities_in_view\":{:.1},\
         \"ticks\":{}}}",
        match layout {
            Layout::Whole => "replicon",
            Layout::Split => "replicon-split",
        },
        path.file_stem().unwrap_or_default().display(),
        percentile(50),
        percentile(99),
        mean(sent),
        mean(seen),
        script.ticks,
    ))
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let layout = if has("--split") { Layout::Split } else { Layout::Whole };
    let outcome = match arguments.split_first() {
        Some((path, flags)) if flags.iter().all(|flag| flag == "--split" || flag == "--check") => {
            measure(Path::new(path), layout, has("--check"))
        }
        _ => Err("usage: replicon-peer SCRIPT [--split] [--check]".into()),
    };
    match outcome {
        Ok(line) => {
            println!("{line}");
            ExitCode::SUCCESS
        }
        Err(fault) => {
            eprintln!("{fault}");
            ExitCode::FAILURE
        }
    }
}
