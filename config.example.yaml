# Every setting of bayescope, at its default. Keep the lines that you change in
# ~/.config/bayescope/config.yaml ($XDG_CONFIG_HOME is honoured), or name a file with --config.

# terminal: the terminal's own sixteen colours, which suit its background.
# dark, light: fixed colours for that background. mono: no colours, as with NO_COLOR.
theme: terminal

# Draw with plain ASCII only.
ascii: false

# Take clicks and the wheel. With false, the terminal's own text selection works without Shift.
mouse: true

# Significant digits shown, from 3 to 12. Percentages show one fewer. JSON always has them all.
digits: 4

# An exact question that would need more memory than this is refused before it starts.
memory_limit_mib: 4096

# Keys that replace a command's own. `bayescope print keys` lists the commands. For example:
#   keys:
#     app.quit: [Q, Ctrl-Q]
#     app.suspend: []
keys: {}

# The example or file that waits in the Network pane when none is named.
network: burglary
