/* The text of load_run.m, which each run holds since MATLAB cannot open samples.npy by itself. */
#ifndef DS_RECORD_MATLAB_H
#define DS_RECORD_MATLAB_H

extern const char ds_matlab_loader[];

#endif
