name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { platform: linux_amd64, runner: ubuntu-22.04 }
          - { platform: linux_arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin_amd64, runner: macos-15-intel }
          - { platform: darwin_arm64, runner: macos-15 }
          - { platform: windows_amd64, runner: windows-2025, suffix: .exe }
          - { platform: windows_arm64, runner: windows-11-arm, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      # The TLS library would otherwise need an assembler on Windows.
      AWS_LC_SYS_PREBUILT_NASM: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --locked --release --package awsedge
      - name: Check that the program runs, and has the tag's version
        run: test "$(target/release/awsedge --version)" = "awsedge ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: |
            target/release/awsedge${{ matrix.suffix }}
            target/release/terraform-provider-awsedge${{ matrix.suffix }}
          if-no-files-found: error

  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo xtask test
      - run: cargo test --locked --workspace --example xtask -- --ignored

  draft:
    needs: [build, test]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: actions/download-artifact@v4
        with:
          path: built
      - run: cargo xtask dist --from built
      - name: Draft the release, to be signed and published
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes target/dist/*
