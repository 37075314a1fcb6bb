"""`cdm app`."""

import argparse
import os
import runpy
import secrets
import sys

from cdm_core.access import CODE_SETTING, is_loopback
from cdm_core.cli.console import note
from cdm_core.resources import APP_SCRIPT


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next free one")
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="ADDRESS", help="any address but loopback asks visitors for a code"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run(args: argparse.Namespace) -> int:
    if not is_loopback(args.host) and not os.environ.get(CODE_SETTING):
        os.environ[CODE_SETTING] = "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(10))
        note(f"Access code for visitors: {os.environ[CODE_SETTING]}")
    options = [f"--server.address={args.host}"]
    if os.environ.get(CODE_SETTING):
        options.append("--server.allowedHosts=*")  # the code keeps strangers out, whatever name they use
    elif args.host != "127.0.0.1":
        options.append(f"--server.allowedHosts={args.host}")
    if args.port:
        options.append(f"--server.port={args.port}")
    if args.no_browser:
        options.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(APP_SCRIPT), *options]
    runpy.run_module("streamlit", run_name="__main__")
    return 0
