//! Ids and digests. Ids come from the seed, so that a run can be repeated.

use aws_lc_rs::digest;

#[derive(Clone, Default)]
pub struct Ids(fastrand::Rng);

impl Ids {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// Capitals and digits, as in CloudFront's and IAM's ids.
    pub fn upper(&mut self, length: usize) -> String {
        self.lower(length).to_ascii_uppercase()
    }

    /// Small letters and digits, as in domain names.
    pub fn lower(&mut self, length: usize) -> String {
        (0..length).map(|_| self.0.digit(36)).collect()
    }

    pub fn hex(&mut self, length: usize) -> String {
        (0..length).map(|_| self.0.digit(16)).collect()
    }

    pub fn uuid(&mut self) -> String {
        format!(
            "{}-{}-4{}-a{}-{}",
            self.hex(8),
            self.hex(4),
            self.hex(3),
            self.hex(3),
            self.hex(12)
        )
    }

    pub fn rng(&mut self) -> &mut fastrand::Rng {
        &mut self.0
    }
}

pub fn sha256(bytes: &[u8]) -> digest::Digest {
    digest::digest(&digest::SHA256, bytes)
}
