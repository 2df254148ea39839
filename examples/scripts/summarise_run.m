function summarise_run(folder)
%SUMMARISE_RUN Print each signal's extremes and RMS while the test ran, and the events.
%   SUMMARISE_RUN('runs/kick') reads that run with the load_run.m that it holds.
if ~exist(fullfile(folder, 'load_run.m'), 'file')
    error('summarise_run:folder', '%s has no load_run.m; name the folder of a run', folder);
end
previous = addpath(folder);
restore = onCleanup(@() path(previous));
r = load_run(folder);
running = bitand(r.flags, r.info.flags.running.mask) ~= 0;

fprintf('%d rows, %d of them while the test ran\n', numel(running), nnz(running));
if ~r.info.complete || r.info.dropped > 0
    fprintf('the run is unfinished, or has lost rows\n');
end
if ~any(running)
    return
end

fprintf('%-28s %12s %12s %12s\n', 'signal', 'min', 'max', 'rms');
for field = fieldnames(r.signals)'
    values = r.signals.(field{1})(running);
    fprintf('%-28s %12.6g %12.6g %12.6g %s\n', r.names.(field{1}), min(values), max(values), ...
            sqrt(mean(values.^2)), r.units.(field{1}));
end

[ticks, order] = sort(cellfun(@(event) event.tick, r.events));
for i = 1:numel(order)
    fprintf('%9.4f s  %s\n', (ticks(i) - r.tick(1)) / r.info.rate, r.events{order(i)}.event);
end
end
