//! The checksum in a table's last 16 bytes: CityHashCrc256 (1.0.3) of each 16 MiB, then CityHashCrc128 of those.

use std::num::Wrapping;

type Word = Wrapping<u64>;

const CHUNK: usize = 1 << 24;
const K0: Word = Wrapping(0xc3a5_c85c_97cb_3127);
/// A step mixes in five words; six steps make a round.
const STEP: usize = 40;
const ROUND: usize = 6 * STEP;
/// Rounds whose words are gathered before their CRCs are taken.
const BATCH: usize = 128;
/// Up to this many bytes, CityHashCrc128 is the plain CityHash128.
const SHORT_INPUT: usize = 900;

pub(crate) fn checksum(body: &[u8]) -> [u8; 16] {
    let digests: Vec<u8> = body.chunks(CHUNK).flat_map(digest_bytes).collect();
    let mut sum = [0; 16];
    if digests.len() <= SHORT_INPUT {
        let hash = cityhash_rs::cityhash_103_128(&digests);
        sum.copy_from_slice(&hash.rotate_left(64).to_le_bytes());
    } else {
        sum.copy_from_slice(&digest_bytes(&digests)[16..]);
    }
    sum
}

fn digest_bytes(data: &[u8]) -> Vec<u8> {
    let words = if data.len() >= ROUND {
        digest(data, 0)
    } else {
        let mut padded = data.to_vec();
        padded.resize(ROUND, 0);
        digest(&padded, !(data.len() as u32))
    };
    words.iter().flat_map(|word| word.0.to_le_bytes()).collect()
}

#[inline(always)]
fn word(data: &[u8], at: usize) -> Word {
    Wrapping(u64::from_le_bytes(data[at..at + 8].try_into().expect("eight bytes")))
}

fn fold(x: Word) -> Word {
    x ^ (x >> 47)
}

fn pair(u: Word, v: Word) -> Word {
    const MULTIPLIER: Word = Wrapping(0x9ddf_ea08_eb38_2d69);
    fold((v ^ fold((u ^ v) * MULTIPLIER)) * MULTIPLIER) * MULTIPLIER
}

/// How steps mix.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Steps {
    /// In whole rounds, every other step multiplies by 1 and rotates a little otherwise.
    Alternating,
    /// In the tail, all are the same.
    Alike,
}

/// Six mixing words, the first five of which each feed a CRC after every step.
struct Mixer {
    state: [Word; 6],
    crcs: [u32; 5],
    history: [Vec<u8>; 5],
}

impl Mixer {
    fn absorb<'a>(&mut self, steps: impl ExactSizeIterator<Item = &'a [u8]>, kind: Steps) {
        let used = 8 * steps.len();
        let mut state = self.state;
        for (n, input) in steps.enumerate() {
            let (multiplier, twist) = if kind == Steps::Alternating && n % 2 == 0 {
                (Wrapping(1), 1)
            } else {
                (K0, 0)
            };
            let old = state;
            for (lane, rotation) in [41, 27, 41, 33, 25].into_iter().enumerate() {
                state[lane] =
                    Wrapping(old[lane + 1].0.rotate_right(rotation ^ twist)) * multiplier + word(input, 8 * lane);
                self.history[lane][8 * n..8 * n + 8].copy_from_slice(&state[lane].0.to_le_bytes());
            }
            state[5] = old[0];
        }
        self.state = state;
        for (crc, history) in self.crcs.iter_mut().zip(&self.history) {
            // CityHash uses the bare CRC, without the usual inversions.
            *crc = !crc32c::crc32c_append(!*crc, &history[..used]);
        }
    }
}

/// CityHashCrc256 of at least one round of data.
fn digest(data: &[u8], seed: u32) -> [Word; 4] {
    let len = Wrapping(data.len() as u64);
    let second = word(data, 96) + K0;
    let low = pair(second, len);
    let high = word(data, 120) * K0 + len;
    let mut mixer = Mixer {
        state: [
            word(data, 56) + K0,
            second,
            low,
            high,
            word(data, 184) + Wrapping(seed.into()),
            low + high,
        ],
        crcs: [seed, 0, 0, 0, 0],
        history: std::array::from_fn(|_| vec![0; BATCH * 6 * 8]),
    };
    let (rounds, tail) = data.split_at(data.len() / ROUND * ROUND);
    for batch in rounds.chunks(BATCH * ROUND) {
        mixer.absorb(batch.chunks_exact(STEP), Steps::Alternating);
    }
    mixer.absorb(tail.chunks_exact(STEP), Steps::Alike);
    if tail.len() % STEP != 0 {
        mixer.absorb([&data[data.len() - STEP..]].into_iter(), Steps::Alike);
    }

    finish(&mixer, low, high)
}

/// CityHash's last mixing, of the state and two words from the start. Its terms have no meaning of their own.
fn finish(mixer: &Mixer, low: Word, high: Word) -> [Word; 4] {
    let s = mixer.state;
    let crc = mixer.crcs.map(|crc| Wrapping(u64::from(crc)));
    let upper = crc[4] + (crc[3] << 32);
    let lower = crc[2] + (crc[1] << 32);
    let mixed = [
        pair(s[0], upper),
        s[1] + lower,
        pair(s[2], crc[0]) + crc[3],
        pair(s[3], s[4] + low),
    ];
    let x = pair(mixed[0], mixed[3]) + upper + s[4];
    let y = pair(mixed[1], mixed[2]) + mixed[0];
    let z = pair(upper + s[4], crc[3] + pair(lower, s[5])) + mixed[2];
    let first = x + y + z + lower;
    let carry1 = fold((mixed[0] + z) * K0) * K0 + mixed[1];
    let carry2 = fold(carry1 * K0) * K0 + mixed[2];
    let carry3 = fold((carry2 + x) * K0) * K0;
    let second = high + carry1 + first;
    [first, second, carry2 + second, carry3 + carry2 + second]
}
