#!/bin/bash
# Runs a model between the topics of an MQTT broker.
#
#     bash mqtt.sh MODEL STATE TOPIC [options of mosquitto_sub and mosquitto_pub, such as -h HOST]
#
# Sensors publish rows as JSON to TOPIC/sensors. Estimates go to TOPIC/estimates, and events to TOPIC/alarms.
# SIGUSR1 acknowledges the alarms, and SIGTERM stops it in good order. If any part of it ends, all of it does.
set -u
model=$1 state=$2 topic=$3
shift 3
broker=("$@" -q 2) # each message exactly once
stopped='{"event":"stopped","message":"the monitor has stopped, so no alarm is watched"}'

# The will is for a death that leaves no time to say so.
publish_events() {
    { grep --line-buffered '"event":"'; echo "$stopped"; } |
        mosquitto_pub "${broker[@]}" -l -t "$topic/alarms" --will-topic "$topic/alarms" --will-payload "$stopped"
}

publish_estimates() {
    grep --line-buffered -v '"event":"' | mosquitto_pub "${broker[@]}" -l -t "$topic/estimates"
}

# With a lasting session (-c), the broker keeps the rows that come while this is down.
exec 3< <(exec mosquitto_sub "${broker[@]}" -c -i "sheave/$topic" -t "$topic/sensors")
subscriber=$!
exec 4> >(publish_events)
exec 5> >(tee /dev/fd/4 | publish_estimates)
sheave run "$model" - -o - --format jsonl --state "$state" --history 100 --restart --skip-bad-rows <&3 >&5 &
estimator=$!
exec 3<&- 4>&- 5>&-

# Without its subscriber, Sheave answers the rows that it still has, saves its state, and ends.
trap 'kill $subscriber' TERM INT
trap 'kill -USR1 $estimator' USR1
until wait -p ended $estimator; status=$?; [ -n "${ended-}" ]; do :; done
kill $subscriber 2>/dev/null
wait
exit $status
