//! A local Lambda and CloudFront that serves traffic.
