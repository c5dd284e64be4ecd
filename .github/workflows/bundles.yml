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
        include:
          - { os: ubuntu-22.04, name: linux, folder: MuGA, muga: dist/MuGA/muga }
          - { os: windows-latest, name: windows, folder: MuGA, muga: dist/MuGA/muga.exe }
          - { os: macos-latest, name: macos, folder: MuGA.app, muga: dist/MuGA.app/Contents/MacOS/muga }
    runs-on: ${{ matrix.os }}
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
      - name: Compile and run a preset in the bundle
        run: ${{ matrix.muga }} run mga-knapsack
      - name: Click through the window
        if: runner.os == 'Linux'
        run: xvfb-run -a -s "-screen 0 1366x768x24" python packaging/try_linux_bundle.py
      - name: Pack it, keeping links and permissions
        run: tar -C dist -czf MuGA-${{ matrix.name }}.tar.gz ${{ matrix.folder }}
      - uses: actions/upload-artifact@v4
        with:
          name: MuGA-${{ matrix.name }}
          path: MuGA-${{ matrix.name }}.tar.gz
