"""Plays a traced generation: its tables, and its events with their words and figures."""

from engine.playback.player import Playback as Playback
