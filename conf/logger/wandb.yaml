mode: offline # offline, online or disabled
project: spanlink
entity: null
group: null
name: null # null: the run folder's name
