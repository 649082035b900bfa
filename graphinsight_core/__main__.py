import sys

from graphinsight_core.cli import main

sys.exit(main())
