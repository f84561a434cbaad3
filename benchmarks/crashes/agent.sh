# An instant agent with scripted words. It keeps its own count of calls in $1/calls, apart from Gatewright's log.
home=$1 role=$GATEWRIGHT_ROLE task=$GATEWRIGHT_TASK
read -r _ _ _ _ group _ </proc/$$/stat
read -r id </proc/sys/kernel/random/uuid
read -r turn <"$home/turn"
# Experts differ only in their prompts.
[ "$role" = expert ] && task=$(cksum | tr ' ' -)
note() { echo "$1 $id $group $turn/$role/$task/$GATEWRIGHT_ATTEMPT" >>"$home/calls"; }

note started
if [ "$role" = coder ]; then
    word=fine
    [ -e "$home/fails-$task" ] || [ -e "$home/fails-$task-$GATEWRIGHT_ATTEMPT" ] && word=BROKEN
    echo "$word $id" >"$task.txt"
    [ "$task" = REQ-1 ] && echo "changed" >old.txt && rm -f gone.txt
    note wrote
fi
[ -n "$STALL" ] && : >"$STALL" && exec sleep 600
reply="$home/replies/$role"
[ -e "$reply-$turn" ] && reply="$reply-$turn"
while IFS= read -r line; do echo "$line"; done <"$reply"
note finished
