target_sources(halocline_io PRIVATE
  dataset_reader.cpp
  field_sampler.cpp)
