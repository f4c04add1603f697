#compdef skald
# Completion of skald for zsh. The command itself says what may come next.
_skald() {
  local -a before=("${(@Q)words[2,CURRENT-1]}") lines
  compset -P 1 '--*=' && before+=("${IPREFIX%=}")
  lines=("${(@f)$(${~words[1]} __complete "${before[@]}" "$PREFIX" 2>/dev/null)}")
  case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    *)
      lines=("${(@)${(@)lines[2,-1]%$'\t'}/$'\t'/:}")
      _describe skald lines
      ;;
  esac
}
if [[ $funcstack[1] == _skald ]]; then _skald; else compdef _skald skald; fi
