function run = load_run(folder)
%LOAD_RUN Read a run of dynsub, finished or not, in MATLAB or Octave.
%   RUN = LOAD_RUN reads the run that holds this file, and LOAD_RUN(FOLDER) any other.
%
%   RUN.tick, RUN.time (s), RUN.flags   a column each, with a row for each sample
%   RUN.signals.model_y                 the same for the signal model.y, in SI units
%   RUN.units.model_y                   its unit
%   RUN.names.model_y                   its name in dynsub
%   RUN.events                          a cell array of structs, each with tick and event
%   RUN.info                            all of run.json
if nargin < 1
    folder = fileparts(mfilename('fullpath'));
end
folder = char(folder);
run.info = jsondecode(read_text(fullfile(folder, 'run.json')));
signals = run.info.signals;

% The header's count says how many rows are whole.
path = fullfile(folder, 'samples.npy');
file = open_file(path);
closer = onCleanup(@() fclose(file));
fseek(file, 8, 'bof');
header = fread(file, [1, fread(file, 1, 'uint16')], 'uint8=>char');
rows = sscanf(header, '{''shape'': (%f', 1);
width = 20 + 8 * numel(signals);
if isempty(rows)
    error('load_run:header', '%s is not as dynsub wrote it', path);
end
bytes = fread(file, width * rows, 'uint8=>uint8');
if numel(bytes) < width * rows
    error('load_run:short', '%s is cut short; copy it again', path);
end
bytes = reshape(bytes, width, rows);

run.tick = double(column(bytes, 1:8, 'uint64'));
run.time = column(bytes, 9:16, 'double');
run.flags = column(bytes, 17:20, 'uint32');
run.signals = struct();
for i = 1:numel(signals)
    field = regexprep(strrep(signals(i).name, '.', '_'), '^(.{58}).+', '$1');
    if isfield(run.signals, field)
        field = sprintf('%s_%d', field, i);
    end
    run.signals.(field) = column(bytes, 12 + 8 * i + (1:8), 'double');
    run.units.(field) = signals(i).unit;
    run.names.(field) = signals(i).name;
end

% A last line without its end is still being written, or was cut off.
lines = regexp(read_text(fullfile(folder, 'events.jsonl')), '\{[^\n]*\n', 'match');
run.events = cellfun(@jsondecode, lines(:), 'UniformOutput', false);
end

function values = column(bytes, places, type)
values = reshape(typecast(reshape(bytes(places, :), [], 1), type), [], 1);
end

function text = read_text(path)
file = open_file(path);
bytes = fread(file, [1, Inf], 'uint8=>uint8');
fclose(file);
text = '';
if ~isempty(bytes)
    text = native2unicode(bytes, 'UTF-8');
end
end

function file = open_file(path)
[file, message] = fopen(path, 'r', 'ieee-le');
if file < 0
    error('load_run:open', 'cannot open %s: %s', path, message);
end
end
