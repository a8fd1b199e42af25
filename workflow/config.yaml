# Every endgame of up to so many men, unless `endgames` names some.
pieces: 5
endgames: []
limits: [50, 75]
# Every job must see both folders.
store: census/store
out: census
# For each job.
threads: 2
halfmove: halfmove
