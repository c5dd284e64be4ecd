name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A bundle runs on the system that built it and on later ones, so these are the oldest.
        include:
          - { os: ubuntu-22.04, name: linux, python: .venv/bin/python }
          - { os: windows-latest, name: windows, python: .venv/Scripts/python }
          - { os: macos-14, name: macos, python: .venv/bin/python }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the libraries that Qt needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 \
            libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 xvfb xdotool imagemagick
      - run: python launch.py bundle
      - name: Try the window and the command line
        if: runner.os == 'Linux'
        run: xvfb-run -a -s "-screen 0 1366x768x24" ${{ matrix.python }} packaging/try_linux_bundle.py
      - name: Try the window and the command line
        if: runner.os != 'Linux'
        run: ${{ matrix.python }} packaging/try_bundle.py
      - name: Check that a double click starts the window
        if: runner.os == 'macOS'
        run: test "$(plutil -extract CFBundleExecutable raw dist/MuGA.app/Contents/Info.plist)" = muga-gui
      - uses: actions/upload-artifact@v4
        with:
          name: MuGA-${{ matrix.name }}
          path: dist/MuGA-*
          if-no-files-found: error
          compression-level: 0
