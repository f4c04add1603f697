# Completion of skald for fish. The command itself says what may come next.
function __skald_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l flag ''
    if set -l parts (string match --regex --groups-only -- '^(--[^=]+)=(.*)' "$typed")
        set --append words $parts[1]
        set flag $parts[1]=
        set typed $parts[2]
    end
    set -l lines ($words[1] __complete $words[2..] "$typed" 2>/dev/null)
    switch "$lines[1]"
        case files
            set lines $lines (__fish_complete_path "$typed")
        case folders
            set lines $lines (__fish_complete_directories "$typed")
    end
    string join \n -- $flag$lines[2..]
end
complete --command skald --no-files --arguments '(__skald_complete)'
